package archive

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/akin/dicomio"
	"example.com/akin/plugin/event"
)

// ReportsIn implements [Archive]. It returns the reports that the feed or a listing has read,
// and those in the study's subfolder of [ReportFolder], which the feed does not watch.
func (f *folder) ReportsIn(ctx context.Context, studyUID string) ([]event.Instance, error) {
	if !dicomio.SafeUID(studyUID) {
		return nil, errMalformedStudyUID
	}
	if err := f.Ping(ctx); err != nil {
		return nil, err
	}
	reports, err := f.storedReports(studyUID)
	if err != nil {
		return nil, fmt.Errorf("reading the reports of study %s: %w", studyUID, err)
	}
	err = f.withRecords(ctx, func() {
		for _, path := range f.reportPaths[studyUID] {
			report := f.files[path].Instance
			if !slices.Contains(reports, report) {
				reports = append(reports, report)
			}
		}
	})
	return reports, err
}

// storedReports reads the headers of the reports that [folder.Store] has written for a study.
func (f *folder) storedReports(studyUID string) ([]event.Instance, error) {
	subfolder := filepath.Join(ReportFolder, studyUID)
	entries, err := os.ReadDir(filepath.Join(f.root, subfolder))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, withoutPath(err)
	}

	var reports []event.Instance
	for _, entry := range entries {
		uid, isDICOM := strings.CutSuffix(entry.Name(), ".dcm")
		if !isDICOM || !dicomio.SafeUID(uid) {
			// This is a file that is still being written, or someone else's.
			continue
		}
		var record fileRecord
		err := f.readRecord(filepath.Join(subfolder, entry.Name()), &record)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", entry.Name(), err)
		}
		if record.Modality == reportModality {
			reports = append(reports, record.Instance)
		}
	}
	return reports, nil
}

// storedReportPath returns the path at which [folder.Store] has written an instance, or [ErrAbsent].
func (f *folder) storedReportPath(ctx context.Context, i event.Instance) (string, error) {
	if !dicomio.SafeUID(i.StudyInstanceUID) || !dicomio.SafeUID(i.SOPInstanceUID) {
		return "", ErrAbsent
	}
	path := filepath.Join(f.root, ReportFolder, i.StudyInstanceUID, i.SOPInstanceUID+".dcm")
	_, err := os.Stat(path)
	if !errors.Is(err, fs.ErrNotExist) {
		return path, withoutPath(err)
	}
	// The file is also missing while the share is not mounted.
	if err := f.Ping(ctx); err != nil {
		return "", err
	}
	return "", ErrAbsent
}
