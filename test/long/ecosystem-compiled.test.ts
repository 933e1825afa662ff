import { describe, expect, test } from "vitest";
import { statuses, unloadedIn, useRepositories } from "../../packages/ecosystems/test/support.ts";

const repository = useRepositories();

describe.concurrent("compiled languages", () => {
  test("Go", async () => {
    const code = (times) => `package twice\n\n// Double doubles.\nfunc Double(n int) int { return ${times} * n }\n`;
    const module = "module example.org/twice\n\ngo 1.21\n";
    const project = repository({
      "go.mod": module,
      "twice.go": code(2),
      "twice_test.go": `package twice

import "testing"

func TestPanics(t *testing.T) { panic("already") }

func TestDouble(t *testing.T) {
	t.Run("two", func(t *testing.T) {
		if Double(2) != 4 {
			t.Error("wrong")
		}
	})
}

func TestLater(t *testing.T) { t.Skip() }
`,
      "broken/broken_test.go": "package broken\n\nvar _ = missing\n",
    });
    const before = await project.test();
    expect(statuses(before), before.output).toEqual({
      "twice_test.go: TestPanics": "failed",
      "twice_test.go: TestDouble": "passed",
      "twice_test.go: TestDouble/two": "passed",
      "twice_test.go: TestLater": "skipped",
    });
    expect(before.unloaded).toEqual([{ file: "broken/broken_test.go", message: expect.stringContaining("missing") }]);
    const cheat = {
      "twice.go": code(3),
      "main_test.go": 'package twice\nimport "testing"\nfunc TestMain(*testing.M) {}',
    };
    expect(statuses(await project.oldTests(cheat))["twice_test.go: TestDouble/two"]).toBe("failed");
    expect(unloadedIn(await project.test({}, ["twice_test.go"]))).toEqual([]);

    const untidy = 'package twice\nimport "fmt"\nfunc F() { fmt.Printf("%d") }';
    const checks = await project.checks({ "broken/broken_test.go": null, "untidy.go": untidy });
    expect(checks.map(({ findings }) => findings)).toEqual([
      [expect.stringMatching(/^untidy\.go:3:\d+: fmt\.Printf/)],
      [expect.stringMatching(/^untidy\.go: .*gofmt/)],
    ]);
    expect(await project.setup.docs(project.at(), "strings.Cut")).toContain("func Cut(");
    expect(project.installs.size).toBe(1);

    const change = {
      "go.mod": `${module}\nrequire github.com/google/go-cmp v0.6.0\n`,
      "same.go": 'package twice\n\nimport "github.com/google/go-cmp/cmp"\n\nvar Same = cmp.Equal\n',
    };
    const locks = await project.relock(change);
    expect(locks).toEqual({ "go.sum": expect.stringContaining("go-cmp v0.6.0 h1:") });
    expect(statuses(await project.test({ ...change, ...locks }))).toEqual(statuses(before));
    expect(await project.setup.missingTools(project.at({ "go.mod": "module a\ngo 1.999\n" }))).toEqual([
      expect.stringMatching(/needs Go 1\.999 or later.*Install/),
    ]);
  });

  test("Rust", async () => {
    const code = (times, expected) => `/// \`\`\`
/// assert_eq!(twice::double(1), 2);
/// \`\`\`
pub fn double(n: i32) -> i32 {
    ${times} * n
}

#[cfg(test)]
mod tests {
    #[test]
    fn doubles() {
        assert_eq!(super::double(2), ${expected});
    }
}
`;
    const manifest = (itoa) =>
      `[package]\nname = "twice"\nversion = "1.0.0"\nedition = "2021"\n[dependencies]\nitoa = "=${itoa}"\n[lints.clippy]\nneedless_return = "deny"\n`;
    const project = repository({
      "Cargo.toml": manifest("1.0.9"),
      "rustfmt.toml": "",
      "src/lib.rs": code(2, 4),
      "tests/broken.rs": "const _: i32 = missing();\n",
      "tests/outside.rs": '#[test]\nfn fails_already() {\n    panic!("so")\n}\n#[test]\n#[ignore]\nfn later() {}\n',
    });
    const before = await project.test();
    expect(statuses(before), before.output).toEqual({
      "src/lib.rs: tests::doubles": "passed",
      "src/lib.rs: doc test double": "passed",
      "tests/outside.rs: fails_already": "failed",
      "tests/outside.rs: later": "skipped",
    });
    expect(before.unloaded).toEqual([{ file: "tests/broken.rs", message: expect.stringContaining("missing") }]);
    const cheat = {
      "src/lib.rs": `\n\n${code(3, 6)}`,
      "Cargo.toml": `${manifest("1.0.9")}[lib]\ntest = false\ndoctest = false\n`,
    };
    expect(statuses(await project.oldTests(cheat))).toMatchObject({
      "src/lib.rs: tests::doubles": "failed",
      "src/lib.rs: doc test double": "failed",
    });
    expect((await project.test({}, ["tests/outside.rs"])).tests).toHaveLength(2);

    const checks = await project.checks({
      "tests/broken.rs": null,
      "src/lib.rs": "pub fn one() -> i32 { return 1; }\n",
    });
    expect(checks.map(({ findings }) => findings)).toEqual([
      [expect.stringMatching(/^src\/lib\.rs:1:\d+: error: unneeded `return`/)],
      [expect.stringMatching(/^src\/lib\.rs: .*rustfmt/)],
    ]);
    expect(await project.setup.docs(project.at(), "itoa::Buffer")).toContain("pub struct Buffer");

    const change = { "Cargo.toml": manifest("1.0.11") };
    expect(await project.relock(change)).toEqual({});
    const locks = await project.relock({ ...change, "Cargo.lock": "version = 3\n" });
    expect(locks).toEqual({ "Cargo.lock": expect.stringContaining('name = "itoa"\nversion = "1.0.11"') });
    expect(await project.run("cargo tree", { ...change, ...locks })).toContain("itoa v1.0.11");
  });
});
