package browser

import (
	"os"

	"example.com/akin/internal/testrig"
)

// checkAccessibility fails the test if axe-core finds a serious or critical fault in the present screen.
// It does nothing unless AKIN_SLOW is set.
func (b *tab) checkAccessibility(screen string) {
	b.t.Helper()
	if os.Getenv("AKIN_SLOW") == "" {
		return
	}
	b.settle()
	if eval[bool](b, `typeof axe === "undefined"`) {
		source := must(os.ReadFile(testrig.NodeModule(b.t, "axe-core/axe.min.js")))
		must(try[bool](b, string(source)+"; true"))
	}
	// With preload, axe-core would fetch the style sheets again.
	const findFaults = `axe.run({resultTypes: ["violations"], preload: false}).then(({violations}) => violations
		.filter(({impact}) => impact === "serious" || impact === "critical")
		.map(({id, nodes}) => [id, nodes.length + " elements", nodes[0].html, nodes[0].failureSummary].join("; ")))`
	for _, fault := range eval[[]string](b, findFaults) {
		b.t.Errorf("axe-core, on the screen %q: %s", screen, fault)
	}
}
