#!/usr/bin/env node
import { createProgram } from "./program.ts";

// A reader such as `head` may close the pipe early. That is no fault, and must not stop a build.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});

await createProgram().parseAsync();
