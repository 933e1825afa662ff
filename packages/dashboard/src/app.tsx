import { persistentAtom } from "@nanostores/persistent";
import { useStore } from "@nanostores/react";
import { useQuery } from "@tanstack/react-query";
import { Moon, Plus, Sun, Unplug } from "lucide-react";
import { type ReactElement, type ReactNode, useLayoutEffect } from "react";
import { ApiError, call } from "./data/api.ts";
import { POLL_MS, useFolder, usePolled } from "./data/queries.ts";
import { type Route, useRoute } from "./data/route.ts";
import { isSignedIn } from "./data/token.ts";
import { HomePage } from "./home/home-page.tsx";
import { LettersPage } from "./pages/letters.tsx";
import { NewRunPage } from "./pages/new-run.tsx";
import { RunsPage } from "./pages/runs.tsx";
import { SignInPage } from "./pages/sign-in.tsx";
import { WorkersPage } from "./pages/workers.tsx";
import { IconButton } from "./parts/buttons.tsx";
import { Tab } from "./parts/links.tsx";
import { RunPage } from "./run/run-page.tsx";

const LETTERS_MS = 5_000;
const chosenTheme = persistentAtom<string>("planmesh.theme", "", { listen: false });

function ThemeSwitch(): ReactElement {
  const chosen = useStore(chosenTheme);
  const dark = chosen ? chosen === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  const other = dark ? "light" : "dark";
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = chosen;
  }, [chosen]);
  return (
    <IconButton Icon={dark ? Sun : Moon} label={`Use the ${other} theme`} onClick={() => chosenTheme.set(other)} />
  );
}

function Outage(): ReactNode {
  const health = useQuery({
    queryKey: ["health"],
    queryFn: async () => (await call("health", { signal: AbortSignal.timeout(8_000) })).text(),
    refetchInterval: POLL_MS,
  });
  // Only an orchestrator can list the letters, so this shows that none is running.
  const listing = usePolled("letters", LETTERS_MS).error;
  const error = health.error ?? (listing instanceof ApiError && listing.status === 503 && listing);
  return (
    error && (
      <p className="row outage warn" role="alert">
        <Unplug aria-hidden />
        <strong>Connection lost.</strong> {error.message} This page catches up when it is back.
      </p>
    )
  );
}

function Menu({ page }: { page: string }): ReactElement {
  const letters = usePolled<"letters">("letters", LETTERS_MS).data?.letters.length ?? 0;
  const hasHome = Boolean(useFolder().data);
  return (
    <>
      <nav aria-label="Planmesh">
        {hasHome && (
          <Tab link="#/" current={page === ""}>
            Project
          </Tab>
        )}
        <Tab link="#/runs" current={page === "runs" || (page === "" && !hasHome)}>
          Runs
        </Tab>
        <Tab link="#/workers" current={page === "workers"}>
          Workers
        </Tab>
        <Tab link="#/letters" current={page === "letters"}>
          Dead letters {letters > 0 && <span className="count bad">{letters}</span>}
        </Tab>
      </nav>
      <a className="button" href="#/new" aria-label="New build">
        <Plus aria-hidden />
        <span>New build</span>
      </a>
    </>
  );
}

function FirstPage(): ReactElement {
  const { data: folder, isFetched } = useFolder();
  if (folder) return <HomePage folder={folder} />;
  return isFetched ? <RunsPage /> : <p className="empty">Loading…</p>;
}

function pageOf({ page, run }: Route): ReactElement {
  if (page === "runs" && run) return <RunPage key={run} run={run} />;
  if (page === "") return <FirstPage />;
  if (page === "new") return <NewRunPage />;
  if (page === "workers") return <WorkersPage />;
  return page === "letters" ? <LettersPage /> : <RunsPage />;
}

export function App(): ReactElement {
  const route = useRoute();
  const signedIn = useStore(isSignedIn);
  return (
    <>
      <header className="toolbar top">
        <a className="row brand" href="#/">
          <img src="icon.svg" alt="" width={20} height={20} />
          <span>Planmesh</span>
        </a>
        {signedIn && <Menu page={route.page} />}
        <ThemeSwitch />
      </header>
      {signedIn && <Outage />}
      {signedIn ? pageOf(route) : <SignInPage />}
    </>
  );
}
