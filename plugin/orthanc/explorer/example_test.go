package explorer_test

import (
	"fmt"
	"strings"

	"example.com/akin/plugin/orthanc/explorer"
)

func ExampleScript() {
	script := explorer.Script("https://akin.example.org/", "main")
	fmt.Print(script[strings.LastIndex(script, "addAkinButton"):])
	// Output: addAkinButton({"archive":"main","pageUrl":"https://akin.example.org"});
}
