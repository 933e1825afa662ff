import type { ComponentView } from "@planmesh/client/view";
import type { EventData, LookedUp, RunEvent, Strategy } from "@planmesh/contracts";
import {
  CircleCheck,
  CircleX,
  Eye,
  FolderOpen,
  GitFork,
  type LucideIcon,
  MailX,
  PenLine,
  RotateCw,
  Search,
  Shuffle,
  Stethoscope,
  TriangleAlert,
} from "lucide-react";
import { createElement, memo, type ReactElement, type ReactNode, useMemo, useState } from "react";
import { counted, diffLines, formatClock } from "../format.ts";
import type { Tone } from "../parts/badges.tsx";
import { DiffLines, LineCounts } from "../parts/code.tsx";
import { Empty } from "../parts/notes.tsx";
import { TestList } from "./files.tsx";

type Step = [Icon: LucideIcon, tone: Tone, title: string, body: ReactNode];

const STRATEGIES: Record<Strategy, string> = {
  repair: "Repairing it",
  fresh: "Starting afresh",
  stronger: "Trying the stronger model",
  replan: "Sent back to the planner",
};

const OUTCOMES: Record<EventData<"tests.ran">["outcome"], string> = {
  passed: "Tests passed",
  failed: "Tests failed",
  "timed-out": "Tests timed out",
  "code-refused": "The code was refused",
  "tests-refused": "The tests were refused",
  "contract-refused": "The contract was refused",
};

const prose = (...texts: string[]): ReactNode =>
  [...new Set(texts)].map((text) => (
    <p key={text} className="prose">
      {text}
    </p>
  ));
const output = (text: string): ReactNode => text && <pre className="output failure">{text}</pre>;

/** A first version is all additions, so only later ones start open. */
export function Attempt({ diff }: { diff: string }): ReactElement {
  const lines = useMemo(() => diffLines(diff), [diff]);
  const [open, setOpen] = useState(lines.some(({ kind }) => kind === "same" || kind === "removed"));
  if (!diff) return <p className="muted">Unchanged</p>;
  return (
    <details open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <LineCounts lines={lines} /> lines
      </summary>
      {open && <DiffLines lines={lines} />}
    </details>
  );
}

export function LookUps({ lookUps }: { lookUps: readonly LookedUp[] }): ReactElement {
  const rows = lookUps.map(({ verb, argument, found }) =>
    createElement(
      "details",
      { className: "look-up" },
      <summary>
        {verb} <code>{argument}</code>
      </summary>,
      <pre className="output">{found || "Nothing."}</pre>,
    ),
  );
  return createElement("div", null, ...rows);
}

function testStep({ outcome, tests, account, warnings }: EventData<"tests.ran">): Step {
  const failed = tests.filter(({ status }) => status === "failed");
  const passed = tests.filter(({ status }) => status === "passed");
  if (outcome === "passed")
    return [CircleCheck, "good", `${counted(passed.length, "test")} passed`, prose(...warnings)];
  const title =
    outcome === "failed" && failed.length > 0
      ? `${failed.length} of ${counted(tests.length, "test")} failed`
      : OUTCOMES[outcome];
  const body = (
    <>
      {failed.length > 0 && <TestList tests={failed} />}
      {output(account)}
    </>
  );
  return [CircleX, "bad", title, body];
}

function stepOf({ type, data }: RunEvent): Step | undefined {
  switch (type) {
    case "planmesh.component.loaded":
      return [FolderOpen, "idle", "Taken from the project", prose(...data.reasons)];
    case "planmesh.code.written":
    case "planmesh.tests.written": {
      const what = type === "planmesh.code.written" ? "Code" : "Tests";
      const title = data.round > 1 ? `${what} written again, attempt ${data.round}` : `${what} written`;
      return [PenLine, "busy", title, <Attempt key="diff" diff={data.diff} />];
    }
    case "planmesh.tests.ran":
      return testStep(data);
    case "planmesh.failure.diagnosed": {
      const { blame, component, diagnosis } = data.diagnosis;
      const culprit = blame === "dependency" && component ? component : `the ${blame}`;
      return [Stethoscope, "warn", `Diagnosis: ${culprit} is at fault`, prose(diagnosis)];
    }
    case "planmesh.strategy.changed":
      return [Shuffle, "warn", STRATEGIES[data.strategy], prose(data.why)];
    case "planmesh.code.reviewed": {
      const accepted = data.verdict === "accept";
      return [
        Eye,
        accepted ? "good" : "bad",
        `The review ${accepted ? "accepted" : "rejected"} it`,
        prose(...data.findings),
      ];
    }
    case "planmesh.component.replanned":
      return [GitFork, "warn", "Planned again", prose(data.summary)];
    case "planmesh.plan.refused":
      return [GitFork, "warn", "A plan was refused", prose(...data.reasons)];
    case "planmesh.component.failed":
      return [CircleX, "bad", "Given up", output(data.account)];
    case "planmesh.task.finished": {
      const { kind, lookUps = [] } = data;
      return [
        Search,
        "idle",
        `${counted(lookUps.length, "look-up")} for the ${kind} task`,
        <LookUps key="looked" lookUps={lookUps} />,
      ];
    }
    case "planmesh.task.retried":
      return [RotateCw, "warn", `The ${data.kind} task met a fault, and is retried`, prose(data.error)];
    case "planmesh.task.died":
      return [MailX, "bad", `The ${data.kind} task became a dead letter`, output(data.error)];
    case "planmesh.warning.raised":
      return [TriangleAlert, "warn", "Warning", prose(data.message)];
    default:
      return undefined;
  }
}

const StepItem = memo(({ event }: { event: RunEvent }): ReactNode => {
  const step = stepOf(event);
  if (!step) return null;
  const [Icon, tone, title, body] = step;
  return (
    <li>
      <Icon className={`mark ${tone}`} aria-hidden />
      <div className="stack">
        <header>
          <strong>{title}</strong>
          <time className="muted small">{formatClock(event.time)}</time>
        </header>
        {body}
      </div>
    </li>
  );
});

export function HistoryTab({ component: { story, state } }: { component: ComponentView }): ReactElement {
  // A component that is opened because it failed starts at the failure.
  const [toLastStep] = useState(() => (list: HTMLElement | null): void => {
    if (state === "failed") list?.lastElementChild?.scrollIntoView({ block: "nearest" });
  });
  if (story.length === 0) return <Empty title="Nothing has been written or run for it" />;
  return (
    <ol className="story" ref={toLastStep}>
      {story.map((event) => (
        <StepItem key={event.sequence} event={event} />
      ))}
    </ol>
  );
}
