package orthanc_test

import (
	"context"
	"fmt"
	"log"

	"example.com/akin/plugin/orthanc"
)

func ExampleFeed() {
	// A real REST function asks Orthanc; this one has its answers ready.
	answers := map[string]string{
		"/changes?since=4&limit=200": `{"Changes": [{"ChangeType": "NewInstance", "ID": "i"}], "Last": 5, "Done": true}`,
		"/instances/i":               `{"ID": "i", "ParentSeries": "se", "MainDicomTags": {"SOPInstanceUID": "1.2.3"}}`,
		"/series/se":                 `{"ParentStudy": "st", "MainDicomTags": {"SeriesInstanceUID": "1.2.5"}}`,
		"/studies/st":                `{"MainDicomTags": {"StudyInstanceUID": "1.2.4"}}`,
	}
	feed := orthanc.Feed{Get: func(_ context.Context, path string) ([]byte, error) {
		if answer, ok := answers[path]; ok {
			return []byte(answer), nil
		}
		return nil, orthanc.ErrNotFound
	}}

	page, err := feed.Next(context.Background(), 4)
	if err != nil {
		log.Fatal(err)
	}
	for _, instance := range page.Stored {
		fmt.Println("stored", instance.SOPInstanceUID, "in study", instance.StudyInstanceUID)
	}
	fmt.Println("once that is safe, go on from", page.Cursor)
	// Output:
	// stored 1.2.3 in study 1.2.4
	// once that is safe, go on from 5
}

func ExampleInstanceID() {
	fmt.Println(orthanc.InstanceID("P3", "1.2.4.3", "1.2.5.3", "1.2.3.3"))
	// Output: 3098fd74-75bcd7c9-82144c9f-da0a9433-5199d37a
}
