import { useMemo, useSyncExternalStore } from "react";

/** `#/runs/RUN/VIEW?component=ID&tab=TAB`, `#/system` and so on. The address holds all that a link should restore. */
export interface Route {
  page: string;
  run: string;
  view: string;
  query: URLSearchParams;
}

type Query = Record<string, string | undefined>;

function parse(hash: string): Route {
  const [path = "", query = ""] = hash.split("?");
  const [, page = "", run = "", view = ""] = path.split("/");
  return { page, run, view: view || "graph", query: new URLSearchParams(query) };
}

function subscribe(listener: () => void): () => void {
  addEventListener("hashchange", listener);
  return () => removeEventListener("hashchange", listener);
}

export function useRoute(): Route {
  const hash = useSyncExternalStore(subscribe, () => location.hash);
  return useMemo(() => parse(hash), [hash]);
}

export function runLink(run: string, view = "graph", query: Query = {}): string {
  const search = String(
    new URLSearchParams(Object.entries(query).filter((entry): entry is [string, string] => !!entry[1])),
  );
  return `#/runs/${encodeURIComponent(run)}/${view}${search && `?${search}`}`;
}

/** The same place, with these parameters set, or removed where they are undefined. */
export function linkWith({ run, view, query }: Route, changes: Query): string {
  return runLink(run, view, { ...Object.fromEntries(query), ...changes });
}

export function go(link: string): void {
  location.hash = link;
}

export function openComponent(component: string | undefined): void {
  go(linkWith(parse(location.hash), { component }));
}
