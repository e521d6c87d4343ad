package config

import "testing"

func TestAViewerURLCannotBeAScriptOrLackItsUIDs(t *testing.T) {
	for template, valid := range map[string]bool{
		"https://viewer.example.org/viewer?StudyInstanceUIDs={study}": true,
		"http://pacs:8042/#/{study}/{series}/{instance}":              true,
		"javascript://host/%0aalert({study})":                         false,
		"/viewer/{study}":                                             false,
		"https://viewer.example.org/":                                 false,
		"https://viewer.example.org/{study}/{patient}":                false,
		"https://user:password@viewer.example.org/{study}":            false,
	} {
		_, err := loadText(t, "[archives.main]\nkind = 'folder'\npath = '.'\nviewer_url = '"+template+"'")
		if (err == nil) != valid {
			t.Errorf("%s: %v", template, err)
		}
	}
}
