export { verifyComponent } from "./component.ts";
export { verifyProject } from "./project.ts";
export { inspectFiles, lookUpDocs, prepareProject } from "./workspace.ts";
