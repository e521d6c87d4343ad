package findings

import (
	"fmt"
	"net/url"
	"testing"

	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/sidecar/api"
)

func TestAGeneralTermFindsWhatTheCervigramsOwnFilterDoes(t *testing.T) {
	a := akintest.Serve(t, "")
	for seed, found := range []struct{ histology, hpv string }{
		{"HSIL (CIN2)", "positive 16"},
		{"CIN2/3", "negative"},
		{"CIN3", "positive 6"},
		{"endometriosis", "positive 18"},
	} {
		photograph, _ := akintest.Cervigram(seed)
		a.Try("POST /import", akintest.Encode(t, photograph))
		change := fmt.Sprintf(`{"study":{"histology":{"category":%q},"hpv":{"category":%q}}}`, found.histology, found.hpv)
		akintest.Call[api.Record](a, "PATCH /instances/"+akintest.UID(photograph)+"/findings", []byte(change))
	}

	for _, c := range []struct{ name, value, want string }{
		{"histology", "CIN2", "cervix-0 cervix-1"},
		{"histology", "CIN2+", "cervix-0 cervix-1 cervix-2"},
		{"histology", "CIN1", ""},
		{"histology", "Endometriosis", "cervix-3"},
		{"hpv", "high-risk", "cervix-0 cervix-3"},
		{"hpv", "16/18", "cervix-0 cervix-3"},
	} {
		for _, query := range []url.Values{{c.name: {c.value}}, {"finding": {c.name + "=" + c.value}}} {
			listed := akintest.Call[api.Records](a, "GET /instances?"+query.Encode(), nil)
			if got := patientsOf(listed.Instances, ofRecord); got != c.want {
				t.Errorf("%v lists %q, want %q", query, got, c.want)
			}
		}
	}
}
