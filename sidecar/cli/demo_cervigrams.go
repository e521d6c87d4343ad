package cli

import (
	"fmt"
	"net/url"
	"time"

	"example.com/akin/dicomio"
	cervix "example.com/akin/features/cervigram/phantom"
	"example.com/akin/sidecar/api"
	"example.com/akin/sidecar/findings"
	"example.com/akin/sidecar/phantom"
)

const demoCervigrams, demoVisits = 24, 2

// showCervigrams stores synthetic cervigrams, marks all but the last, and searches them.
func (d *demo) showCervigrams(c *client) error {
	d.say("\nStoring %d synthetic cervigrams, and marking them as a colposcopist would. Their findings are made up.", demoCervigrams)
	images := make([]demoImage, demoCervigrams)
	for n := range images {
		patient, visit := n/demoVisits+1, n%demoVisits+1
		options := phantom.Options{
			PatientID: fmt.Sprint("synthetic-cervix-", patient), PatientName: "Synthetic^Phantom", InstanceUID: dicomio.NewUID(),
			StudyDate:        time.Now().AddDate(visit-demoVisits, 0, -patient).Format("20060102"),
			StudyDescription: "Synthetic colposcopy", SeriesDescription: "Acetic acid", BodyPart: "CERVIX",
		}
		images[n] = demoImage{fmt.Sprint(options.PatientID, "-visit-", visit), options.InstanceUID, func() ([]byte, error) {
			photograph, _ := cervix.New(uint64(n))
			return dicomio.Encode(phantom.WrapPhotograph(photograph, options))
		}}
	}
	if _, err := d.store(c, images); err != nil {
		return err
	}
	for n, img := range images[:len(images)-1] {
		path := " /instances/" + img.uid
		if _, err := request[api.Record](c, "POST"+path+"/markings", url.Values{"author": {"Synthetic^Marking"}}, cervix.Marking(uint64(n))); err != nil {
			return about(img.name, err)
		}
		grade := n % 4
		found := findings.Findings{Histology: []string{"normal", "CIN1", "CIN2", "CIN3"}[grade], HPV: "positive", Swede: new(1 + 2*grade), Note: "Made up"}
		if _, err := request[api.Record](c, "PUT"+path+"/findings", nil, found); err != nil {
			return about(img.name, err)
		}
	}
	const words = "acetowhite at 2 o'clock"
	found, err := request[api.Results](c, "POST /search", url.Values{"k": {"3"}}, api.Parcel{Words: words})
	if err != nil {
		return err
	}
	d.say("Each marking is written back as a structured report. Cases with %q:\n", words)
	t := newTable("image", "distance", "regions", "histology")
	for _, r := range found.Results {
		t.add(d.names[r.SOPInstanceUID], r.Distance, marked(r.Cervigram.Markings...), r.Cervigram.Findings.Histology)
	}
	return t.writeText(d.cmd.OutOrStdout())
}
