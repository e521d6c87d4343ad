package cli

import (
	"fmt"
	"maps"
	"net/url"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"example.com/akin/sidecar/api"
)

func listCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "list [TEXT]",
		Short: "Look up images by patient, study, station, tag and more",
		Long: `List prints the images that pass the filters, newest first. TEXT is a patient ID,
an accession number, a study's UID, the tag in words or a patient's name. The
first of these that finds anything counts; a flag leaves no doubt.`,
		Example: "  akin list --patient 4711\n" +
			"  akin list 'müller anna'\n" +
			"  akin list --histology CIN2,CIN3 --hpv 16\n" +
			"  akin list --shows 'chest frontal' --sex F --age 40-60 --min-confidence 0.9 --limit 0",
	}
	out := addFormatFlag(cmd)
	filter := addFilterFlags(cmd)
	addQueryFlag(cmd, filter, "kind", "only this `kind` of image: radiograph or cervigram")
	addCervigramFilterFlags(cmd, filter)
	limit := cmd.Flags().Uint("limit", 50, "the most images to print, or 0 for all")
	return withClient(cmd, failIfAbsent, func(c *client, args []string) error {
		filter.Set("q", strings.Join(args, " "))
		if err := c.fillFromRecords(); err != nil {
			return err
		}
		list, err := listImages(c, filter, int(*limit))
		if err != nil {
			return err
		}
		for _, remark := range listRemarks(list) {
			fmt.Fprintln(cmd.ErrOrStderr(), remark)
		}
		images := imagesTable(list.Instances)
		if out.format == formatTable {
			addSentenceColumn(images, sentencesOfRecords(list.Instances))
		}
		return out.print(list.Instances, images)
	})
}

// listImages returns the first images that pass a filter, as one page. A limit of 0 returns all.
func listImages(c *client, filter url.Values, limit int) (api.Records, error) {
	// The list is not nil, so that JSON shows an empty one as [].
	list := api.Records{Instances: []*api.Record{}}
	if err := checkArchiveNames(c, filter); err != nil {
		return list, err
	}
	query := maps.Clone(filter)
	for {
		pageSize := nextPageSize(limit, len(list.Instances))
		query.Set("limit", strconv.Itoa(pageSize))
		page, err := request[api.Records](c, "GET /instances", query, nil)
		if err != nil {
			return list, err
		}
		list.Instances = append(list.Instances, page.Instances...)
		list.NextPage = page.NextPage
		list.Readings = page.Readings
		reachedLimit := limit > 0 && len(list.Instances) >= limit
		if page.NextPage == 0 || reachedLimit {
			return list, nil
		}
		query.Set("page", strconv.FormatInt(page.NextPage, 10))
	}
}

// listRemarks returns what the reader must know so as not to take a list for more than it is.
func listRemarks(list api.Records) []string {
	var remarks []string
	if len(list.Readings) > 1 {
		const format = "The text was read as --%s. It finds other images as --%s."
		for _, other := range list.Readings[1:] {
			remarks = append(remarks, fmt.Sprintf(format, list.Readings[0], other))
		}
	}
	if list.NextPage != 0 {
		remarks = append(remarks, "More images match; --limit 0 prints all.")
	}
	return remarks
}

func imagesTable(images []*api.Record) *table {
	t := newTable(
		"sop_instance_uid", "archive", "study_date", "patient_id", "patient_name", "sex", "age", "accession",
		"station", "code", "confidence", "meaning", "findings",
	)
	for _, img := range images {
		var age, confidence any = "", ""
		if img.Age != nil {
			age = *img.Age
		}
		if img.Annotation != nil {
			confidence = img.Annotation.Confidence
		}
		t.add(
			img.SOPInstanceUID, img.Archive, img.StudyDate, img.Patient.ID, img.Patient.Name, img.Sex, age, img.Accession,
			img.Station, img.Code, confidence, img.Meaning, findingsCell(img.Summary),
		)
	}
	return t
}
