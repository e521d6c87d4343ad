package main

import (
	"encoding/json"
	"fmt"
	"image"
	_ "image/jpeg"
	"os"
	"path/filepath"
	"slices"

	"example.com/akin/features/cervigram"
)

// A photo is one of AnnoCerv's photographs with its annotation.
type photo struct {
	Image       string           `json:"image"`
	Width       int              `json:"width"`
	Height      int              `json:"height"`
	Patient     int              `json:"patient_group"`
	Status      string           `json:"outline_status"`
	OS          *cervigram.Point `json:"os_estimate"`
	Recommended bool             `json:"recommended"`
	Regions     []struct {
		Polygon cervigram.Polygon `json:"polygon"`
	} `json:"regions"`
}

// readAnnoCerv reads the annotations in the data set's folder.
func readAnnoCerv(dir string) ([]photo, error) {
	names, err := filepath.Glob(filepath.Join(dir, "annotations", "*.json"))
	if err != nil || len(names) == 0 {
		return nil, fmt.Errorf("no annotations in %q; name AnnoCerv's folder with -data", dir)
	}
	photos := make([]photo, len(names))
	for i, name := range names {
		data, err := os.ReadFile(name)
		if err != nil {
			return nil, err
		}
		if err := json.Unmarshal(data, &photos[i]); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		photos[i].Image = filepath.Join(dir, photos[i].Image)
	}
	return photos, nil
}

// recommended returns the photographs that have an os and trustworthy outlines, and are not repeats.
func recommended(photos []photo) []photo {
	return slices.DeleteFunc(slices.Clone(photos), func(p photo) bool { return !p.Recommended })
}

func (p photo) size() image.Point { return image.Pt(p.Width, p.Height) }

// hasLesion reports whether a clinician drew any acetowhite stroke.
func (p photo) hasLesion() bool { return p.Status != "none" }

func (p photo) marking() cervigram.Marking {
	m := cervigram.Marking{OS: p.OS}
	for _, r := range p.Regions {
		m.Regions = append(m.Regions, cervigram.Region{Type: cervigram.Acetowhite, Polygon: r.Polygon})
	}
	return m
}

func readImage(name string) (image.Image, error) {
	f, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	img, _, err := image.Decode(f)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return img, nil
}
