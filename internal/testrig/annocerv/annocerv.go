// Package annocerv reads the AnnoCerv data set, for tests and benchmarks.
package annocerv

import (
	"encoding/json"
	"fmt"
	"image"
	"image/jpeg"
	"os"
	"path/filepath"
	"slices"

	"example.com/akin/features/cervigram"
)

// A Photo is one of the photographs with its annotation.
type Photo struct {
	// Path is the path of the JPEG file.
	Path   string `json:"image"`
	Width  int    `json:"width"`
	Height int    `json:"height"`
	// Patient is one number for all the cases that share a photograph.
	Patient int `json:"patient_group"`
	// Swede is the Swede score of the examination, from 0 to 10.
	Swede int `json:"swede_score"`
	// Status tells what state the outlines are in. It is "none" if nothing was drawn.
	Status string `json:"outline_status"`
	// OS is the estimated position of the cervical os, or nil.
	OS          *cervigram.Point `json:"os_estimate"`
	Recommended bool             `json:"recommended"`
	Regions     []struct {
		Polygon cervigram.Polygon `json:"polygon"`
	} `json:"regions"`
}

// Read reads the annotations in the data set's folder.
func Read(dir string) ([]Photo, error) {
	names, err := filepath.Glob(filepath.Join(dir, "annotations", "*.json"))
	if err != nil || len(names) == 0 {
		return nil, fmt.Errorf("%q is not AnnoCerv's folder: it has no annotations", dir)
	}
	photos := make([]Photo, len(names))
	for i, name := range names {
		data, err := os.ReadFile(name)
		if err != nil {
			return nil, err
		}
		if err := json.Unmarshal(data, &photos[i]); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		photos[i].Path = filepath.Join(dir, photos[i].Path)
	}
	return photos, nil
}

// Recommended returns the photographs that have an os and trustworthy outlines, and are not repeats.
func Recommended(photos []Photo) []Photo {
	return slices.DeleteFunc(slices.Clone(photos), func(p Photo) bool { return !p.Recommended })
}

// OnePerPatient returns the first photograph of each patient.
func OnePerPatient(photos []Photo) (first []Photo) {
	seen := map[int]bool{}
	for _, p := range photos {
		if !seen[p.Patient] {
			seen[p.Patient] = true
			first = append(first, p)
		}
	}
	return first
}

// Size returns the photograph's width and height.
func (p Photo) Size() image.Point { return image.Pt(p.Width, p.Height) }

// HasLesion reports whether a clinician drew any acetowhite stroke.
func (p Photo) HasLesion() bool { return p.Status != "none" }

// Marking returns the os and the acetowhite regions.
func (p Photo) Marking() cervigram.Marking {
	m := cervigram.Marking{OS: p.OS}
	for _, r := range p.Regions {
		m.Regions = append(m.Regions, cervigram.Region{Type: cervigram.Acetowhite, Polygon: r.Polygon})
	}
	return m
}

// Decode reads the photograph.
func (p Photo) Decode() (image.Image, error) {
	file, err := os.Open(p.Path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	img, err := jpeg.Decode(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", p.Path, err)
	}
	return img, nil
}
