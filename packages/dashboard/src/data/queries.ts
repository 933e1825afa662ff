import type { FolderState, Manifest, ReplyOf, RouteName } from "@planmesh/contracts";
import { QueryClient, type UseQueryResult, useQuery } from "@tanstack/react-query";
import { ApiError, askFolder, call, get } from "./api.ts";

// The gateway is usually on this machine, so the browser's idea of being offline says nothing about it.
export const queryClient = new QueryClient({
  defaultOptions: { queries: { retry: false, networkMode: "always" }, mutations: { networkMode: "always" } },
});

export const POLL_MS = 2_000;

/** A query that is asked again while it is on the screen. */
export function usePolled<Name extends RouteName>(path: string, everyMs = POLL_MS): UseQueryResult<ReplyOf<Name>> {
  return useQuery({ queryKey: [path], queryFn: () => get<Name>(path), refetchInterval: everyMs });
}

/** A query that is asked again when `stage` changes, or if it failed. */
export function useStaged<Name extends RouteName>(path: string, stage: string): UseQueryResult<ReplyOf<Name>> {
  return useQuery({
    queryKey: [path, stage],
    queryFn: () => get<Name>(path),
    placeholderData: (previous) => previous,
    refetchInterval: ({ state }) => (state.error ? POLL_MS : false),
    gcTime: 0,
  });
}

/** The repository that the system is up in, or null where there is none. */
export function useFolder(): UseQueryResult<FolderState | null> {
  const unlessAbsent = (error: unknown): null => {
    if (error instanceof ApiError && error.status === 404) return null;
    throw error;
  };
  return useQuery({
    queryKey: ["folder"],
    queryFn: () => askFolder("state", {}).catch(unlessAbsent),
    refetchInterval: ({ state }) => (state.data === null ? false : POLL_MS),
  });
}

/** A run's stored list of files. With no hash it is empty. */
export function useManifest(run: string, hash: string | undefined): UseQueryResult<Manifest> {
  return useQuery({
    queryKey: ["manifest", hash],
    queryFn: async (): Promise<Manifest> => (hash ? (await call(`api/runs/${run}/blobs/${hash}`)).json() : {}),
    staleTime: "static",
    structuralSharing: false,
  });
}
