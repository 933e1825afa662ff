import { validate } from "@planmesh/bus";
import { FOLDER_ROUTES, type Folder, type FolderRoute, NotFoundError } from "@planmesh/contracts";
import type { FastifyInstance } from "fastify";
import { fromBody } from "./request-routes.ts";

export function folderRoutes(app: FastifyInstance, folder: Folder | undefined): void {
  for (const name of Object.keys(FOLDER_ROUTES) as FolderRoute[]) {
    const { place, request: schema } = FOLDER_ROUTES[name];
    const [method, url] = place.split(" ") as ["GET" | "POST", string];
    app.route({
      method,
      url,
      handler: async (request) => {
        if (!folder) throw new NotFoundError('This gateway has no folder. Run "planmesh up" in a git repository.');
        const answer = folder[name] as (given: object) => Promise<object>;
        return answer(validate(schema, method === "GET" ? { ...(request.query as object) } : fromBody(request)));
      },
    });
  }
}
