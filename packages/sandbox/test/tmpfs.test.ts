import { expect, test } from "vitest";
import { tmpfsOptions } from "../src/docker/containers.ts";

// processOptionsInternal, in pkg/util/mount_opts.go of https://github.com/containers/podman
test("a container's tmpfs has only options that Podman takes, and is writable by any user", () => {
  const options = tmpfsOptions(1_000).split(",");
  expect(options.filter((option) => !/^(rw|exec|nosuid|nodev|size=\d+|mode=\d+)$/.test(option))).toEqual([]);
  expect(options).toContain("mode=1777");
});
