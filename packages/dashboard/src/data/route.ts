import { useMemo, useSyncExternalStore } from "react";

/** `#/runs/RUN/VIEW?component=ID&tab=TAB`, `#/workers` and so on. The address holds all that a link should restore. */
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
  return { page, run, view, query: new URLSearchParams(query) };
}

function subscribe(listener: () => void): () => void {
  addEventListener("hashchange", listener);
  return () => removeEventListener("hashchange", listener);
}

export function useRoute(): Route {
  const hash = useSyncExternalStore(subscribe, () => location.hash);
  return useMemo(() => parse(hash), [hash]);
}

function withQuery(path: string, query: Query): string {
  const search = String(
    new URLSearchParams(Object.entries(query).filter((entry): entry is [string, string] => !!entry[1])),
  );
  return `#/${path}${search && `?${search}`}`;
}

/** With no view, it opens the first that the run has. */
export function runLink(run: string, view = "", query: Query = {}): string {
  return withQuery(`runs/${encodeURIComponent(run)}${view && `/${view}`}`, query);
}

/** The same place, with these parameters set, or removed where they are undefined. */
export function linkWith({ page, run, view, query }: Route, changes: Query): string {
  const all = { ...Object.fromEntries(query), ...changes };
  return run ? runLink(run, view, all) : withQuery(page, all);
}

export function go(link: string): void {
  location.hash = link;
}

export function openComponent(component: string | undefined): void {
  go(linkWith(parse(location.hash), { component }));
}
