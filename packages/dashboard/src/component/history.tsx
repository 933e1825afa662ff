import type { ComponentView } from "@planmesh/client/view";
import type { EventData, RunEvent, Strategy } from "@planmesh/contracts";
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
  Shuffle,
  Stethoscope,
  TriangleAlert,
} from "lucide-react";
import { memo, type ReactElement, type ReactNode, useState } from "react";
import { counted, diffLines, formatClock } from "../format.ts";
import type { Tone } from "../parts/badges.tsx";
import { Diff } from "../parts/code.tsx";
import { Empty } from "../parts/notes.tsx";
import { TestList } from "./files.tsx";

interface Step {
  Icon: LucideIcon;
  tone: Tone;
  title: string;
  body?: ReactNode;
}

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
function Attempt({ diff }: { diff: string }): ReactElement {
  const lines = diffLines(diff);
  const count = (kind: string): number => lines.filter((line) => line.kind === kind).length;
  const [open, setOpen] = useState(count("same") + count("removed") > 0);
  return (
    <details open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <span className="toned good">+{count("added")}</span> <span className="toned bad">−{count("removed")}</span>{" "}
        lines
      </summary>
      {open && <Diff diff={diff} />}
    </details>
  );
}

function testStep({ outcome, tests, account, warnings }: EventData<"tests.ran">): Step {
  const failed = tests.filter(({ status }) => status === "failed");
  const passed = tests.filter(({ status }) => status === "passed");
  if (outcome === "passed")
    return {
      Icon: CircleCheck,
      tone: "good",
      title: `${counted(passed.length, "test")} passed`,
      body: prose(...warnings),
    };
  const title =
    outcome === "failed" && failed.length > 0
      ? `${failed.length} of ${counted(tests.length, "test")} failed`
      : OUTCOMES[outcome];
  return {
    Icon: CircleX,
    tone: "bad",
    title,
    body: (
      <>
        {failed.length > 0 && <TestList tests={failed} />}
        {output(account)}
      </>
    ),
  };
}

function stepOf({ type, data }: RunEvent): Step | undefined {
  switch (type) {
    case "planmesh.component.loaded":
      return { Icon: FolderOpen, tone: "idle", title: "Taken from the project", body: prose(...data.reasons) };
    case "planmesh.code.written":
    case "planmesh.tests.written": {
      const what = type === "planmesh.code.written" ? "Code" : "Tests";
      const title = data.round > 1 ? `${what} written again, attempt ${data.round}` : `${what} written`;
      return { Icon: PenLine, tone: "busy", title, body: data.diff && <Attempt diff={data.diff} /> };
    }
    case "planmesh.tests.ran":
      return testStep(data);
    case "planmesh.failure.diagnosed": {
      const { blame, component, diagnosis } = data.diagnosis;
      const culprit = blame === "dependency" && component ? component : `the ${blame}`;
      return { Icon: Stethoscope, tone: "warn", title: `Diagnosis: ${culprit} is at fault`, body: prose(diagnosis) };
    }
    case "planmesh.strategy.changed":
      return { Icon: Shuffle, tone: "warn", title: STRATEGIES[data.strategy], body: prose(data.why) };
    case "planmesh.code.reviewed": {
      const accepted = data.verdict === "accept";
      return {
        Icon: Eye,
        tone: accepted ? "good" : "bad",
        title: `The review ${accepted ? "accepted" : "rejected"} it`,
        body: prose(...data.findings),
      };
    }
    case "planmesh.component.replanned":
      return { Icon: GitFork, tone: "warn", title: "Planned again", body: prose(data.summary) };
    case "planmesh.plan.refused":
      return { Icon: GitFork, tone: "warn", title: "A plan was refused", body: prose(...data.reasons) };
    case "planmesh.component.failed":
      return { Icon: CircleX, tone: "bad", title: "Given up", body: output(data.account) };
    case "planmesh.task.retried":
      return {
        Icon: RotateCw,
        tone: "warn",
        title: `The ${data.kind} task met a fault, and is retried`,
        body: prose(data.error),
      };
    case "planmesh.task.died":
      return {
        Icon: MailX,
        tone: "bad",
        title: `The ${data.kind} task became a dead letter`,
        body: output(data.error),
      };
    case "planmesh.warning.raised":
      return { Icon: TriangleAlert, tone: "warn", title: "Warning", body: prose(data.message) };
    default:
      return undefined;
  }
}

const StepItem = memo(({ event }: { event: RunEvent }): ReactNode => {
  const step = stepOf(event);
  return (
    step && (
      <li>
        <step.Icon className={`mark ${step.tone}`} aria-hidden />
        <div>
          <header>
            <strong>{step.title}</strong>
            <time className="muted small">{formatClock(event.time)}</time>
          </header>
          {step.body}
        </div>
      </li>
    )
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
