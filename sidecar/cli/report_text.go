package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"example.com/akin/sidecar/api"
)

// addSentenceColumn adds each image's sentence of its report to a table that has a row for each, if any image has one.
// It is for a table that is read on a terminal. A CSV file is often handed on, and gets no report text.
func addSentenceColumn(t *table, sentences []string) {
	if !slices.ContainsFunc(sentences, func(sentence string) bool { return sentence != "" }) {
		return
	}
	var cells []any
	for _, sentence := range sentences {
		cells = append(cells, strings.Join(strings.Fields(sentence), " "))
	}
	t.addColumn("report_sentence", cells)
}

func sentencesOfResults(found api.Results) []string {
	var sentences []string
	for _, result := range found.Results {
		sentences = append(sentences, result.ReportSentence)
	}
	return sentences
}

func sentencesOfRecords(images []*api.Record) []string {
	var sentences []string
	for _, img := range images {
		sentences = append(sentences, img.ReportSentence)
	}
	return sentences
}

// addReportTextRows adds a row for each of the radiologists' reports on an image.
// Like [addSentenceColumn], it is not for a CSV file.
func addReportTextRows(t *table, img api.Record) {
	for _, text := range img.ReportTexts {
		t.add("report_text", fmt.Sprintf("(%s) %s", text.Status, strings.Join(strings.Fields(text.Text), " ")))
	}
}

// writeReportTextStatus writes nothing where report text is not in use.
func writeReportTextStatus(w io.Writer, status *api.ReportTextIntake) {
	if status == nil {
		return
	}
	last := "none received"
	if !status.LastReceivedAt.IsZero() {
		last = "last received " + status.LastReceivedAt.Local().Format(time.DateTime)
	}
	fmt.Fprintf(w, "report text: %s; messages that wait for their images: %d\n", last, status.Unmatched)
	if status.LastRefusal != "" {
		when := status.LastRefusedAt.Local().Format(time.DateTime)
		fmt.Fprintf(w, "report text: a message was last refused %s: %s\n", when, printable(status.LastRefusal))
	}
}
