// What esbuild needs in order to bundle Planmesh's libraries.
import { join } from "node:path";

/** Dockerode loads these for SSH hosts and for building images. Planmesh does neither, and ssh2 has a native add-on. */
const UNUSED = ["ssh2", "tar-fs", "@grpc/grpc-js", "@grpc/proto-loader", "protobufjs"];

export const libraryOptions = {
  alias: Object.fromEntries(UNUSED.map((name) => [name, join(import.meta.dirname, "unused.cjs")])),
  define: { __filename: "import.meta.url" },
};
