package ohif_test

import (
	"fmt"
	"strings"

	"example.com/akin/plugin/ohif"
)

func Example() {
	appConfig := "window.config = {extensions: [], modes: []};\n"
	appConfig += ohif.Script + `addAkin(window.config, {url: "https://akin.example.org", archive: "main"});`
	fmt.Println(strings.Contains(appConfig, "function addAkin("))
	// Output: true
}
