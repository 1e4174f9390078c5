// Read a counterfactual through a client that was generated from /openapi.json, with no cast.
import createClient from "openapi-fetch";
import type { components, paths } from "./api.js";

declare const process: { env: Record<string, string | undefined> };

const api = createClient<paths>({
  baseUrl: process.env.EXES_URL ?? "",
  headers: { Authorization: `Bearer ${process.env.EXES_API_KEY}` },
});
const body = { network: "demo", query: ["kafka", "sql"], over: "skills" as const };

const refused = await api.POST("/v1/explanations", {
  body: { ...body, kind: "counterfactual", person: "nobody" },
});
const problem: components["schemas"]["Problem"] | undefined = refused.error;
if (problem?.code !== "not_found") throw new Error("An unknown person was not refused.");

const submitted = await api.POST("/v1/explanations", {
  body: { ...body, kind: "counterfactual", person: "e009" },
});
if (submitted.error) throw new Error(submitted.error.detail);
const ended = await api.GET("/v1/jobs/{job_id}", {
  params: { path: { job_id: submitted.data.id }, query: { wait: 120 } },
});
const result = ended.data?.result;
if (!result || !("decision" in result)) throw new Error("The job gave no explanation.");

const best = result.counterfactuals?.[0];
const edit = best?.edits[0];
if (!best || !edit) throw new Error(result.summary.text);
const minimality: "proven" | "irreducible" | "unchecked" = best.minimality;
if (edit.op !== "add_skill" && edit.op !== "set_skill_level" && edit.op !== "remove_skill") {
  // @ts-expect-error Only a skill edit has a level, which shows that edits are not `any`.
  throw new Error(`${edit.op} has the level ${edit.level}.`);
}
console.log(`${minimality}: ${edit.op} ${edit.skill} for ${edit.person}`);
