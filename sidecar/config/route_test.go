package config

import (
	"slices"
	"strings"
	"testing"
)

const (
	mainAndOld = "[archives.main]\nkind = 'orthanc'\nurl = 'http://127.0.0.1:8042'\n" +
		"[archives.old]\nkind = 'dimse'\nurl = 'dicom://pacs:104'\nae_title = 'OLD'\n"
	namedRoute  = "[[routes]]\nname = 'ai'\n"
	toAI        = "url = 'dicom://ai:104'\nae_title = 'AI'\n"
	chestsRoute = namedRoute + "shows = 'chest'\n"
)

func TestMistakeInARouteIsNamed(t *testing.T) {
	for text, want := range map[string]string{
		"[[routes]]\nshows = 'chest'\n" + toAI:                       "number 1 needs a name",
		chestsRoute + toAI + chestsRoute + toAI:                      "two have the name",
		namedRoute + toAI:                                            "routes.ai: give either code",
		chestsRoute + toAI + "code = '*-*-5'":                        "give either code",
		chestsRoute + toAI + "manual = true":                         "manual = true has no",
		namedRoute + toAI + "code = 'chest'":                         "for words, use shows",
		namedRoute + toAI + "code = '*'":                             "states nothing",
		namedRoute + toAI + "shows = 'chets'":                        `"chets" is not a known`,
		chestsRoute + toAI + "threshold = 95":                        "from 0 to 1",
		chestsRoute + toAI + "threshold = nan":                       "from 0 to 1",
		chestsRoute + toAI + "archives = ['imported']":               "it must be one of",
		chestsRoute + toAI + "archives = []":                         "leave it out",
		chestsRoute + toAI + "password = 's3'":                       "for a DICOMweb address",
		chestsRoute + "url = 'ai:104'":                               "url must be like",
		chestsRoute + "url = 'dicom://ai'":                           "url must be like",
		chestsRoute + "url = 'dicom://ai:104'":                       "ae_title has",
		chestsRoute + "url = 'https://u:s3@ai/'":                     "must not hold credentials",
		chestsRoute + "url = 'http://localhost:8470/dicomweb'":       "Akin's own address",
		chestsRoute + "url = 'dicom://[::1]:11112'\nae_title = 'A'":  "Akin's own address",
		chestsRoute + "url = 'http://localhost:8042/dicom-web/'":     "archives.main",
		chestsRoute + "url = 'dicom://PACS:104'\nae_title = 'OLD'\n": "archives.old",
	} {
		_, err := loadText(t, mainAndOld+text)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "s3") {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestRouteHasSafeDefaults(t *testing.T) {
	c, err := loadText(t, mainAndOld+chestsRoute+toAI)
	if err != nil {
		t.Fatal(err)
	}
	route := c.Routes[0]
	sendsMore := route.WholeStudy || route.Prior
	if *route.Threshold < 0.8 || sendsMore || route.CallingAE != "AKIN" {
		t.Errorf("got %+v", route)
	}
	if !slices.Equal(route.Archives, []string{"main", "old"}) {
		t.Errorf("the archives are %q", route.Archives)
	}
}

func TestRouteMayLeadFromOneArchiveToAnother(t *testing.T) {
	route := chestsRoute + "url = 'http://127.0.0.1:8042/dicom-web/studies'\narchives = ['old']"
	c, err := loadText(t, mainAndOld+route)
	if err != nil {
		t.Fatal(err)
	}
	if got := c.Routes[0].URL; got != "http://127.0.0.1:8042/dicom-web" {
		t.Errorf("the address is %s", got)
	}
}
