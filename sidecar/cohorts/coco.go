package cohorts

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"io"

	"example.com/akin/features/cervigram"
)

// COCO writes markings in the format of COCO's instance segmentation. A document lists all its images and then all its
// annotations, so it is written in two halves, which the caller joins.
type COCO struct {
	images, annotations jsonList
}

type cocoImage struct {
	ID       int    `json:"id"`
	FileName string `json:"file_name"`
	Width    int    `json:"width"`
	Height   int    `json:"height"`
	// OS is no part of the format, and its readers pass over it.
	OS *cervigram.Point `json:"os"`
}

type cocoAnnotation struct {
	ID         int `json:"id"`
	ImageID    int `json:"image_id"`
	CategoryID int `json:"category_id"`
	// Segmentation is a list of polygons, or [cocoRuns] for a region with holes, which polygons cannot have.
	Segmentation any     `json:"segmentation"`
	Area         float64 `json:"area"`
	// Box is x, y, width and height.
	Box     [4]float64 `json:"bbox"`
	IsCrowd int        `json:"iscrowd"`
}

// cocoRuns is a mask in COCO's uncompressed run-length encoding.
type cocoRuns struct {
	// Size is the height and the width.
	Size [2]int `json:"size"`
	// Counts has the lengths of the runs, column by column. The first run is outside the region.
	Counts []int `json:"counts"`
}

type cocoCategory struct {
	ID   int    `json:"id"`
	Name string `json:"name"`
}

// NewCOCO starts a document.
func NewCOCO(firstHalf, secondHalf io.Writer) *COCO {
	c := &COCO{images: jsonList{w: bufio.NewWriter(firstHalf)}, annotations: jsonList{w: bufio.NewWriter(secondHalf)}}
	// A buffered writer keeps an error, and returns it from Flush.
	fmt.Fprint(c.images.w, `{"info": {"description": "Cervigrams from Akin"}, "licenses": [], "images": [`)
	fmt.Fprint(c.annotations.w, `], "annotations": [`)
	return c
}

// Add writes an image, and an annotation for each region of its marking.
func (c *COCO) Add(fileName string, size image.Point, m cervigram.Marking) error {
	entry := cocoImage{ID: c.images.length + 1, FileName: fileName, Width: size.X, Height: size.Y, OS: m.OS}
	if err := c.images.add(entry); err != nil {
		return err
	}
	for _, region := range m.Regions {
		err := c.annotations.add(cocoAnnotation{
			ID:           c.annotations.length + 1,
			ImageID:      entry.ID,
			CategoryID:   categoryID(region.Type),
			Segmentation: segmentationOf(region, size),
			Area:         region.Area(),
			Box:          boxOf(region.Polygon),
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// End writes the categories, and closes the document.
func (c *COCO) End() error {
	fmt.Fprint(c.annotations.w, `], "categories": [`)
	list := jsonList{w: c.annotations.w}
	for _, category := range categories {
		if err := list.add(cocoCategory{ID: categoryID(category.name), Name: string(category.name)}); err != nil {
			return err
		}
	}
	fmt.Fprintln(c.annotations.w, `]}`)
	return errors.Join(c.images.w.Flush(), c.annotations.w.Flush())
}

func segmentationOf(region cervigram.Region, size image.Point) any {
	if len(region.Holes) > 0 {
		return runsOf(pixelsOfRegion(region, size), size)
	}
	var coordinates []float64
	for _, p := range region.Polygon {
		coordinates = append(coordinates, p.X, p.Y)
	}
	return [][]float64{coordinates}
}

// runsOf encodes a mask that is given row by row.
func runsOf(inside []bool, size image.Point) cocoRuns {
	runs := cocoRuns{Size: [2]int{size.Y, size.X}, Counts: []int{0}}
	runIsInside := false
	for x := range size.X {
		for y := range size.Y {
			if inside[y*size.X+x] != runIsInside {
				runIsInside = !runIsInside
				runs.Counts = append(runs.Counts, 0)
			}
			runs.Counts[len(runs.Counts)-1]++
		}
	}
	return runs
}

func boxOf(polygon cervigram.Polygon) [4]float64 {
	least := polygon[0]
	greatest := polygon[0]
	for _, p := range polygon {
		least = cervigram.Point{X: min(least.X, p.X), Y: min(least.Y, p.Y)}
		greatest = cervigram.Point{X: max(greatest.X, p.X), Y: max(greatest.Y, p.Y)}
	}
	return [4]float64{least.X, least.Y, greatest.X - least.X, greatest.Y - least.Y}
}

// jsonList writes the elements of a JSON array as they come.
type jsonList struct {
	w      *bufio.Writer
	length int
}

func (l *jsonList) add(element any) error {
	if l.length > 0 {
		fmt.Fprint(l.w, ",")
	}
	l.length++
	return json.NewEncoder(l.w).Encode(element)
}
