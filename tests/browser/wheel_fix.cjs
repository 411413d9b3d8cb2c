// The dsh 0.2.1rc2 wheel cannot find one of its own modules, and its page then loads no plugin at all.
const MISSING = "@deepseek-ai/dsh-host-directory-picker";
const BUNDLED = "file:///snapshot/node/node_modules/@deepseek-ai/dsh/node_modules";
const url = `${BUNDLED}/${MISSING}-browse/node_modules/${MISSING}/lib/index.js`;

require("node:module").registerHooks({
  resolve: (name, context, next) =>
    name === MISSING ? { url, format: "module", shortCircuit: true } : next(name, context),
});
