// A second plugin, as another author might write it: it uses dsh's web service, and denies its agents a tool.
export const name = "probe";
export const inject = ["tools", "web"];

export function apply(ctx) {
  ctx.tools.register({
    name: "probe",
    description: "Calls dsh's web service",
    parameters: { type: "object" },
    output: { schema: { type: "object" }, render: (_args, value) => [{ type: "text", text: JSON.stringify(value) }] },
    execute: ({ method, request }, exec) => ctx.web[method](request, exec.signal),
  });
  ctx.on("agent/created", ({ agent }) => void agent.ctx.tools.restrict({ deny: ["web_fetch"] }));
}
