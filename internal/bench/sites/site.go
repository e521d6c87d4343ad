package main

import (
	"encoding/csv"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"example.com/akin/features/irma"
	"example.com/akin/internal/bench/rig"
	"example.com/akin/internal/testrig"
	"example.com/akin/sidecar/radiographs/header"
	"example.com/akin/sidecar/record"
)

// A radiograph is an image file with its made-up header.
type radiograph struct {
	path, patient, fold string
	header              record.Header
	// part and view are the prefixes of the true anatomy and direction. The view is empty where nobody knows it.
	part, view string
}

// site returns the images of a site. All but foreign and unifesp are variations of the typical one.
func site(t testing.TB, name string) []radiograph {
	random := rand.New(rand.NewPCG(*seed, 0))
	switch name {
	case "typical", "foreign":
		return readSite(t, name)
	case "unifesp":
		return unifesp(t, random)
	}
	images := readSite(t, "typical")
	switch name {
	case "twice":
		addErrors(images, random)
	case "station", "protocol":
		sayChest(images, name == "protocol")
	case "chests":
		return mostlyChests(images, random)
	default:
		t.Fatalf("there is no site %q", name)
	}
	return images
}

// readTable returns the rows of a CSV file, each by the names of its columns.
func readTable(t testing.TB, path string) (table []map[string]string) {
	file, err := os.Open(path)
	rig.Check(t, err)
	defer file.Close()
	rows, err := csv.NewReader(file).ReadAll()
	rig.Check(t, err)
	for _, row := range rows[1:] {
		cells := map[string]string{}
		for column, name := range rows[0] {
			cells[name] = row[column]
		}
		table = append(table, cells)
	}
	return table
}

func readSite(t testing.TB, name string) (images []radiograph) {
	for n, row := range readTable(t, testrig.Data(t, "sites", name+".csv")) {
		images = append(images, radiograph{
			path:    testrig.Data(t, "sites", row["file"]),
			patient: fmt.Sprint(n),
			fold:    row["fold"],
			part:    row["true_part"],
			view:    row["true_view"],
			header: record.Header{
				BodyPartExamined:  row["BodyPartExamined"],
				ViewPosition:      row["ViewPosition"],
				SeriesDescription: row["SeriesDescription"],
				StationName:       row["StationName"],
			},
		})
	}
	return images
}

// addErrors adds as many errors again as the site has: a wrong protocol in 6%, and a wrong body part in 9% more.
func addErrors(images []radiograph, random *rand.Rand) {
	originals := slices.Clone(images)
	for n := range images {
		other := originals[random.IntN(len(originals))]
		for other.part == images[n].part {
			other = originals[random.IntN(len(originals))]
		}
		h := &images[n].header
		switch draw := random.Float64(); {
		case draw < 0.06:
			other.header.StationName = h.StationName
			*h = other.header
		case draw < 0.15 && h.BodyPartExamined != "":
			h.BodyPartExamined = other.header.BodyPartExamined
		}
	}
}

// sayChest makes the first image's station say CHEST for every image: in BodyPartExamined, or in the whole header.
func sayChest(images []radiograph, wholeHeader bool) {
	station := images[0].header.StationName
	for n := range images {
		h := &images[n].header
		if h.StationName != station {
			continue
		}
		h.BodyPartExamined = "CHEST"
		if wholeHeader {
			h.SeriesDescription = "Chest"
			h.ViewPosition = ""
		}
	}
}

// mostlyChests keeps every chest, and one other image for each nine.
func mostlyChests(images []radiograph, random *rand.Rand) []radiograph {
	isChest := func(r radiograph) bool { return r.part == "5" }
	others := slices.DeleteFunc(slices.Clone(images), isChest)
	chests := slices.DeleteFunc(images, func(r radiograph) bool { return !isChest(r) })
	random.Shuffle(len(others), func(i, j int) { others[i], others[j] = others[j], others[i] })
	return append(chests, others[:len(chests)/9]...)
}

// unifesp returns a second hospital's images, with nothing but BodyPartExamined. In 15% that is another, at random.
func unifesp(t testing.TB, random *rand.Rand) (images []radiograph) {
	var names []string
	for _, row := range readTable(t, testrig.Data(t, "unifesp", "labels.csv")) {
		h := record.Header{BodyPartExamined: strings.ToUpper(row["body_part"])}
		if h.BodyPartExamined == "OTHERS" {
			continue
		}
		images = append(images, radiograph{
			path:    testrig.Data(t, "unifesp", row["file"]),
			patient: row["patient"],
			fold:    row["fold"],
			header:  h,
			part:    partOf(h),
		})
		names = append(names, h.BodyPartExamined)
	}
	slices.Sort(names)
	names = slices.Compact(names)
	for _, n := range random.Perm(len(images))[:len(images)*15/100] {
		for partOf(images[n].header) == images[n].part {
			images[n].header.BodyPartExamined = names[random.IntN(len(names))]
		}
	}
	return images
}

// partOf returns the body part that BodyPartExamined names: two positions for the spine and the limbs, and else one.
func partOf(h record.Header) string {
	anatomy := new(header.Labeller).Label(record.Header{BodyPartExamined: h.BodyPartExamined}).Axis(irma.Anatomy)
	if strings.ContainsAny(anatomy[:1], "349") {
		return anatomy[:2]
	}
	return anatomy[:1]
}
