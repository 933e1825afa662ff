import {
  FOLDER_ROUTES,
  type FolderReply,
  type FolderRequest,
  type FolderRoute,
  type ReplyOf,
  type RequestOf,
  type RouteName,
} from "@planmesh/contracts";
import { refusedToken, token } from "./token.ts";
import { parseVisible } from "./visible.ts";

/** `status` is 0 when the gateway did not answer at all. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

export async function call(path: string, init: RequestInit = {}): Promise<Response> {
  const sent = token.get();
  const headers = { authorization: `Bearer ${sent}`, ...init.headers };
  const response = await fetch(path, { ...init, headers }).catch(() => {
    throw new ApiError(0, 'The gateway does not answer. Is "planmesh up" still running?');
  });
  if (response.ok) return response;
  if (response.status === 401 && token.get() === sent) refusedToken.set(sent);
  const fromGateway = response.headers.get("content-type")?.startsWith("application/json");
  const message = fromGateway ? parseVisible<{ error: string }>(await response.text()).error : response.statusText;
  throw new ApiError(response.status, message || `The gateway answered with status ${response.status}.`);
}

async function json<Reply>(path: string, body?: object): Promise<Reply> {
  const init = body && { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
  return parseVisible(await (await call(`api/${path}`, init)).text());
}

export function get<Name extends RouteName>(path: string): Promise<ReplyOf<Name>> {
  return json(path);
}

export function post<Name extends RouteName>(path: string, body: RequestOf<Name>): Promise<ReplyOf<Name>> {
  return json(path, body);
}

export function askFolder<Name extends FolderRoute>(name: Name, body: FolderRequest<Name>): Promise<FolderReply<Name>> {
  const [method, path = ""] = FOLDER_ROUTES[name].place.split(" /api/");
  return json(path, method === "POST" ? body : undefined);
}

/** Gives the run to follow next. */
export async function command<Verb extends "answer" | "approve" | "change" | "regen" | "accept" | "cancel" | "resume">(
  run: string,
  verb: Verb,
  body: RequestOf<Verb>,
): Promise<string> {
  return (await post<Verb>(`runs/${run}/${verb}`, body)).run;
}

/** A plain link could not carry the token. */
export async function download(path: string, name: string): Promise<void> {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(await (await call(`api/${path}`)).blob());
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
