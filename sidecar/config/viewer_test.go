package config

import "testing"

func TestAViewerURLCannotBeAScriptOrLackItsUIDs(t *testing.T) {
	for template, sound := range map[string]bool{
		"https://viewer.example.org/viewer?StudyInstanceUIDs={study}": true,
		"http://pacs:8042/#/{study}/{series}/{instance}":              true,
		"javascript://host/%0aalert({study})":                         false,
		"/viewer/{study}":                                             false,
		"https://viewer.example.org/":                                 false,
		"https://viewer.example.org/{study}/{patient}":                false,
		"https://user:password@viewer.example.org/{study}":            false,
	} {
		if err := new(ViewerURL).UnmarshalText([]byte(template)); (err == nil) != sound {
			t.Errorf("%s: %v", template, err)
		}
	}
}
