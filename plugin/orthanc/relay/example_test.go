package relay_test

import (
	"fmt"

	"example.com/akin/plugin/orthanc/relay"
)

func ExampleParseConfig() {
	misspelt := `{"Akin": {"Archive": "main", "NatsUri": "nats://127.0.0.1:4222"}}`
	_, err := relay.ParseConfig([]byte(misspelt), "/etc/orthanc")
	fmt.Println(err)
	// Output: in the "Akin" section: json: unknown field "NatsUri"
}
