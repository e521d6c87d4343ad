package cli

import (
	"fmt"
	"net/url"
	"time"

	"example.com/akin/dicomio"
	cervixphantom "example.com/akin/features/cervigram/phantom"
	"example.com/akin/internal/phantom"
	"example.com/akin/sidecar/api"
)

const (
	demoCervigramCount   = 24
	demoVisitsPerPatient = 2
	// demoCervigramDescription is the study description by which the demo's configuration knows a cervigram.
	demoCervigramDescription = "Synthetic colposcopy"
)

// showCervigrams stores synthetic cervigrams, marks them, and searches them.
func (d *demo) showCervigrams(c *client) error {
	d.say("\nStoring %d synthetic cervigrams, and marking them as a colposcopist would. Their findings are made up.",
		demoCervigramCount)
	images := make([]demoImage, demoCervigramCount)
	for n := range images {
		images[n] = syntheticCervigram(n)
	}
	if _, err := d.storeAndWait(c, images); err != nil {
		return err
	}
	// The last one is left unmarked, for the user to try marking on.
	for n, img := range images[:len(images)-1] {
		if err := markSyntheticCervigram(c, img.uid, n); err != nil {
			return fileError(img.name, err)
		}
	}

	const words = "acetowhite at 2 o'clock"
	found, err := request[api.Results](c, "POST /search", url.Values{"k": {"3"}}, api.Parcel{Words: words})
	if err != nil {
		return err
	}
	d.say("Each marking is written back as a structured report. Cases with %q:\n", words)
	t := newTable("image", "distance", "regions", "histology")
	for _, result := range found.Results {
		name := d.storedNames[result.SOPInstanceUID]
		t.add(name, result.Distance, describeMarkings(result.Cervigram.Markings), result.Cervigram.Findings.Histology)
	}
	return t.writeText(d.cmd.OutOrStdout())
}

// syntheticCervigram returns the demo's nth cervigram. A patient's visits are a year apart.
func syntheticCervigram(n int) demoImage {
	patient := n/demoVisitsPerPatient + 1
	visit := n%demoVisitsPerPatient + 1
	yearsAgo := demoVisitsPerPatient - visit
	daysAgo := patient
	options := phantom.Options{
		PatientID:         fmt.Sprintf("synthetic-cervix-%d", patient),
		PatientName:       syntheticPatientName,
		InstanceUID:       dicomio.NewUID(),
		StudyDate:         time.Now().AddDate(-yearsAgo, 0, -daysAgo).Format(dicomDateLayout),
		StudyDescription:  demoCervigramDescription,
		SeriesDescription: "Acetic acid",
		BodyPart:          "CERVIX",
	}
	return demoImage{
		name: fmt.Sprintf("%s-visit-%d", options.PatientID, visit),
		uid:  options.InstanceUID,
		encode: func() ([]byte, error) {
			photograph, _ := cervixphantom.New(uint64(n))
			return dicomio.Encode(phantom.WrapPhotograph(photograph, options))
		},
	}
}

// markSyntheticCervigram gives the demo's nth cervigram the outlines that it was drawn with, and made-up findings.
func markSyntheticCervigram(c *client, uid string, n int) error {
	query := url.Values{"author": {"Synthetic^Marking"}}
	marking := cervixphantom.Marking(uint64(n))
	if _, err := request[api.Record](c, "POST "+instancePath(uid)+"/markings", query, marking); err != nil {
		return err
	}
	histologies := []string{"normal", "CIN1", "CIN2", "CIN3"}
	grade := n % len(histologies)
	swede := 1 + 2*grade
	findings := api.Findings{Histology: histologies[grade], HPV: "positive", Swede: &swede, Note: "Made up"}
	_, err := request[api.Record](c, "PUT "+instancePath(uid)+"/findings", nil, findings)
	return err
}
