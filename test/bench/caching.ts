import { setTimeout as sleep } from "node:timers/promises";
import { git, planmesh, temporaryFolder } from "../support/cli.ts";
import { tallyProject } from "../support/projects.ts";
import { file, type Handler, startScriptedModel } from "../support/scripted-model.ts";
import type { Row } from "./measure.ts";

/** Providers cache no start of under 1,024 tokens. */
const CACHED_CHARACTERS = 4_096;
/** Long enough that calls which start together can't warm the cache for each other. */
const REPLY_MS = 1_500;

function sharedStart(one: string, other: string) {
  let length = 0;
  while (length < one.length && one[length] === other[length]) length++;
  return length < CACHED_CHARACTERS ? 0 : length;
}

/** A call's cacheable part is the longest start that it shares with a call of this change that was answered before. */
async function cacheable(measure: string, cwd: string, text: string, reply: Handler, goal?: string): Promise<Row> {
  const answered: string[] = [];
  let [cached, input] = [0, 0];
  const model = await startScriptedModel(async (call) => {
    cached += Math.max(0, ...answered.map((earlier) => sharedStart(call.prompt, earlier)));
    input += call.prompt.length;
    await sleep(REPLY_MS);
    answered.push(call.prompt);
    return reply(call);
  });
  const done = await planmesh(["change", text, "--yes"], { cwd, environment: model.environment });
  await model.close();
  if (done.status !== 0) throw new Error(done.text);
  const against = `${Math.round(input / 4)} input tokens in ${answered.length} calls`;
  return { measure, ours: `${Math.round(cached / 4)} tokens`, against, ratio: cached / input, goal };
}

/** A library of 20 modules, each with 12 functions and their tests. */
function library() {
  const files = { "pyproject.toml": '[project]\nname = "tariff"\nversion = "1"\n', "tariff/__init__.py": "" };
  for (let zone = 0; zone < 20; zone++) {
    const names = Array.from({ length: 12 }, (_, band) => `fee_${zone}_${band}`);
    const source = (name) => `def ${name}(amount):\n    """The fee for an amount."""\n    return amount * 2\n`;
    const test = (name) => `def test_${name}():\n    assert zone${zone}.${name}(3) == 6\n`;
    files[`tariff/zone${zone}.py`] = names.map(source).join("\n\n");
    files[`tests/test_zone${zone}.py`] = [`from tariff import zone${zone}\n`, ...names.map(test)].join("\n\n");
  }
  const folder = temporaryFolder(files);
  git(folder, "init", "-q");
  git(folder, "add", ".");
  git(folder, "-c", "user.name=Bench", "-c", "user.email=bench@example.com", "commit", "-qm", "Add the fees");
  return folder;
}

const STEP = { intent: "Cap fee_7_3", files: ["tariff/zone7.py"], tests: "tests/test_zone7.py" };
const HEAD = 'def fee_7_3(amount):\n    """The fee for an amount."""\n    return';
const STEP_REPLIES = {
  change: JSON.stringify({ summary: "Cap a fee", steps: [STEP] }),
  code: `<edit path="${STEP.files[0]}">\n<<<<<<< SEARCH\n${HEAD} amount * 2\n=======\n${HEAD} min(amount * 2, 50)\n>>>>>>> REPLACE\n</edit>`,
  tests: `<append path="${STEP.tests}">\n\n\ndef test_cap():\n    assert zone7.fee_7_3(99) == 50\n</append>`,
  review: '{"verdict": "accept"}',
};

async function builtChange(measure: string, text: string, goal?: string): Promise<Row> {
  const project = tallyProject({ size: 5 });
  const cwd = temporaryFolder({ "planmesh.yaml": project.yaml });
  const model = await startScriptedModel(project.reply);
  await planmesh(["build"], { cwd, environment: model.environment });
  await model.close();
  const [source, tests] = ["src/tally/c4.py", "tests/test_doubled.py"];
  const replies = {
    change: JSON.stringify({ summary: "Double c4", steps: [{ intent: "Add doubled()", files: [source], tests }] }),
    code: `<append path="${source}">\n\n\ndef doubled() -> int:\n    return own() * 2\n</append>`,
    tests: file(tests, "from tally import c4\n\n\ndef test_doubled():\n    assert c4.doubled() == 10"),
    review: STEP_REPLIES.review,
  };
  return cacheable(measure, cwd, text, ({ task }) => replies[task], goal);
}

export async function caching(): Promise<Row[]> {
  const line = "Let part c4 tell its number doubled.";
  const rules = Array.from({ length: 120 }, (_, index) => `Rule ${index}: its number stays a whole number when added.`);
  const fix = "fee_7_3 should never be above 50";
  return [
    await cacheable(
      "Cacheable: a one-line fix in a repository",
      library(),
      fix,
      ({ task }) => STEP_REPLIES[task],
      "≥ 0.6",
    ),
    await builtChange("Cacheable: a 6 kB change to a built project", [line, ...rules].join("\n"), "≥ 0.6"),
    await builtChange("Cacheable: a one-line change to a built project", line, "≥ 0.6"),
  ];
}
