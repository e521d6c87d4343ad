package labels_test

import (
	"fmt"
	"log"
	"os"
	"path/filepath"

	"example.com/akin/sidecar/radiographs/labels"
)

func ExampleRead() {
	dir, err := os.MkdirTemp("", "labels")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	files := map[string]string{
		"hand.png": "",
		"list.csv": "File;Code;Fold\r\nhand.png;11214A041*700;1,0\r\n",
	}
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			log.Fatal(err)
		}
	}

	rows, err := labels.Read(filepath.Join(dir, "list.csv"))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(rows[0].File, rows[0].Code, rows[0].Fold)
	// Output: hand.png 1121-4a0-41*-700 1
}
