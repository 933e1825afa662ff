import type { Request } from "./request.ts";

/** Every operation that reads or writes a folder's project goes through this, before it reads the folder. */
export function withTurn<Value>(_request: Request, use: () => Promise<Value>): Promise<Value> {
  return use();
}
