import { type Contract, type Needs, type Plan, SERVICE_VARIABLES } from "@planmesh/contracts";
import { isPageFile, profileOf } from "@planmesh/targets";
import { labelled } from "./text.ts";

const OF_PAGES = /\b(web|pages?|browsers?|html|(web)?sites?|webapp|front-?end|dashboard|g?ui)\b/i;
const OF_SERVICES = /postgres|redis|\b(database|environment|time ?zone)\b/i;

const CHOOSING_SERVICES =
  "`services` are started for tests: postgres at $DATABASE_URL, redis at $REDIS_URL. The program makes its own tables. `env` holds other variables for tests and the entry.";
const CHOOSING_PAGE =
  "A web app has a `page`, such as `/`: its entry serves on 127.0.0.1:$PORT, and that path is opened in a browser.";
const OWNING_PAGE =
  "The module that serves a page also lists its HTML, CSS and plain browser JavaScript under `files`, as in `public/app.js`. There is no bundler and no CDN. Its `behaviour` gives the labels, buttons and texts that a person sees.";
const SHARING = {
  postgres:
    "All tests share one real Postgres. For an empty one, `CREATE SCHEMA` with a random name, and pass on the URL with `?options=-csearch_path%3DNAME`.",
  redis: "All tests share one real Redis, so use keys or names of your own.",
};

/** What every role is told of a project that has needs. */
export function needsFacts({ services = [], env = {}, page }: Needs): string[] {
  const variables = Object.entries(env).map((variable) => variable.join("="));
  return [
    ...labelled("Services", services.map((name) => `${name} at $${SERVICE_VARIABLES[name]}`).join(", ")),
    ...labelled("Environment", variables.join(" ")),
    ...labelled("The entry serves on 127.0.0.1:$PORT, and this page must load with no error or outside request", page),
  ];
}

/** For whoever plans, as far as the request or the plan calls for it. */
export function planningNeeds(request: string, { page }: Needs = {}, writesContracts = true): string[] {
  const wantsPage = !page && OF_PAGES.test(request);
  return [
    ...(OF_SERVICES.test(request) ? [CHOOSING_SERVICES] : []),
    ...(wantsPage ? [CHOOSING_PAGE] : []),
    ...(writesContracts && (wantsPage || page) ? [OWNING_PAGE] : []),
  ];
}

/** For a component's test writer. Only the root and the owners of a page's files are offered a browser. */
export function testingNeeds(plan: Plan, { id, files }: Contract): string[] {
  const showsPage = plan.page && (id === plan.root || files.some(isPageFile));
  const guide = showsPage && profileOf(plan.target).browser?.guide;
  return [...(plan.services ?? []).map((name) => SHARING[name]), ...(guide ? [guide] : [])];
}
