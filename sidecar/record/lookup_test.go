package record

import "testing"

func TestNamesAreMatchedAsPeopleTypeThem(t *testing.T) {
	for _, c := range []struct {
		name         string
		finds, lacks []string
	}{
		{
			name: "Müller^Anna^Maria",
			finds: []string{
				"müller", "MULLER", "Mueller", "mül", "Müller, Anna",
				"anna müller", "MÜLLER^A", "Mu\u0308ller",
			},
			lacks: []string{"üller", "müller berta", "müllers"},
		},
		{name: "MUELLER^HANS", finds: []string{"Müller"}, lacks: []string{"miller"}},
		{name: "O'Brien^Seán", finds: []string{"obrien", "O’Brien sean"}},
		{name: "de la Cruz-Núñez^José", finds: []string{"cruz", "nunez jose", "delacruz", "de la cruz"}},
		{name: "Łukasz Weiß", finds: []string{"lukasz", "WEISS"}},
		{name: "YILDIZ^İPEK", finds: []string{"Yıldız ipek"}},
		{name: "ΠΑΠΑΣ^ΝΙΚΟΣ", finds: []string{"Παπάς"}},
		{
			name:  "Yamada^Tarou=山田^太郎=やまだ^たろう",
			finds: []string{"yamada", "山田", "山田太郎", "山田　太郎", "やまだ"},
		},
		{name: "", lacks: []string{"a"}},
	} {
		for _, typed := range c.finds {
			if !ParseNameQuery(typed).Matches(c.name) {
				t.Errorf("%q does not find %q", typed, c.name)
			}
		}
		for _, typed := range c.lacks {
			if ParseNameQuery(typed).Matches(c.name) {
				t.Errorf("%q finds %q", typed, c.name)
			}
		}
	}
	if query := ParseNameQuery(" %_^ \u0308"); query != nil {
		t.Errorf("a text without letters gives the query %q", query)
	}
}

func TestAgeIsThatAtTheStudy(t *testing.T) {
	for _, c := range []struct {
		stated, born, studied string
		want                  int
	}{
		{stated: "054Y", want: 54},
		{stated: "54", want: 54},
		{stated: "018M", want: 1},
		{stated: "000D", want: 0},
		{stated: "054Y", born: "19000101", studied: "20240131", want: 54},
		{stated: "000Y", born: "19700131", studied: "20240131", want: 54},
		{stated: "old", born: "19700201", studied: "20240131", want: 53},
		{born: "20200229", studied: "20210228", want: 0},
		{stated: "000Y", want: Unknown},
		{born: "19700131", want: Unknown},
		{born: "20250101", studied: "20240131", want: Unknown},
		{born: "18500101", studied: "20240131", want: Unknown},
	} {
		i := Instance{Patient: Patient{BirthDate: c.born}, StudyDate: c.studied}
		i.Attributes = map[string]string{ageAttribute: c.stated}
		if got := i.Age(); got != c.want {
			t.Errorf("%+v: the age is %d", c, got)
		}
	}
}
