import { diffOf, revert } from "@planmesh/repository";
import type { Request } from "./request.ts";
import { withTurn } from "./turns.ts";

/** What a delivered run changed. Without a name, it is the latest. */
export function diff(request: Request, run: string | undefined): ReturnType<typeof diffOf> {
  return withTurn(request, () => diffOf(request.folder, run));
}

export function undo(request: Request, run: string | undefined): ReturnType<typeof revert> {
  return withTurn(request, () => revert(request.folder, run));
}
