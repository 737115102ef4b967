// Usage: node client.mjs NODE_MODULES JOB. Prints what the TypeScript SDK's client gets for each of a job's calls.
import { createRequire } from "node:module";

const require = createRequire(`${process.argv[2]}/`);
const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
const { StdioClientTransport } = require("@modelcontextprotocol/sdk/client/stdio.js");
const { StreamableHTTPClientTransport } = require("@modelcontextprotocol/sdk/client/streamableHttp.js");

const { command, args, url, calls, resource, prompt } = JSON.parse(process.argv[3]);
const client = new Client({ name: "typescript", version: "1" });
await client.connect(url ? new StreamableHTTPClientTransport(new URL(url)) : new StdioClientTransport({ command, args }));
const seen = [client.getInstructions() ?? null, await client.listTools()];
for (const [name, given] of calls) {
  seen.push(await client.callTool({ name, arguments: given }).catch((error) => error.message));
}
if (resource) {
  seen.push(await client.listResources(), await client.listResourceTemplates(), await client.listPrompts());
  seen.push(await client.readResource({ uri: resource }), await client.getPrompt(prompt));
}
await client.close();
console.log(JSON.stringify(seen));
