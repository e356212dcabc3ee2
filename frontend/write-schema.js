// Types the API client from the server's own OpenAPI schema.
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { platform } from "node:process";

import openapiTS, { astToString } from "openapi-typescript";

const python = platform === "win32" ? "../.venv/Scripts/python.exe" : "../.venv/bin/python";
const schema = execFileSync(python, ["../manage.py", "spectacular", "--format", "openapi-json"], {
  encoding: "utf8",
  maxBuffer: Infinity,
});
const types = await openapiTS(JSON.parse(schema), { defaultNonNullable: false });
writeFileSync("src/api/schema.d.ts", astToString(types));
