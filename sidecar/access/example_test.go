package access_test

import (
	"fmt"

	"example.com/akin/sidecar/access"
	"example.com/akin/sidecar/record"
)

func ExampleRights_Narrow() {
	reader := access.Rights{Role: access.Reader, Archives: []string{"north"}}
	allowed := reader.Narrow(record.Filter{Archives: []string{"north", "south"}})
	fmt.Println(allowed.Archives, allowed.Kinds)
	// Output: [north] [radiograph]
}
