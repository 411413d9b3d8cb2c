// Written by `dsh-network dsh-plugin`. The pages come from the Python host, so an upgrade leaves this file as it is.
window.__ModuleLoader__.load({
  id: "dsh-network",
  factory: (require) => ({
    inject: ["slots"],
    apply(ctx) {
      // Not awaited: dsh's own page should neither wait for Python nor fail with it.
      import(new URL("dsh-network/static/dsh.js", document.baseURI).href)
        .then((pages) => pages.install(ctx, require("react")))
        .catch((error) => console.error("dsh-network: its pages did not load", error));
    },
  }),
});
