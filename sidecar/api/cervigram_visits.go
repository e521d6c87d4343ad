package api

import (
	"context"

	"example.com/akin/sidecar/access"
	"example.com/akin/sidecar/cervigrams"
	"example.com/akin/sidecar/record"
)

func (s *server) visitRoutes() {
	handle(s, (*call).listVisits, operation{
		id:      "list-visits",
		route:   "GET " + instancePath + "/visits",
		summary: "List the patient's earlier examinations, newest first",
		role:    access.Reader,
		grant:   access.Cervigrams,
	})
}

// Visits are a patient's examinations.
type Visits struct {
	Visits  []*Visit `json:"visits"`
	Lesions []Lesion `json:"lesions" doc:"Those that people have marked in these visits, in the order of their first sighting"`
}

// Visit is an examination.
type Visit struct {
	StudyInstanceUID string    `json:"study_instance_uid"`
	StudyDate        string    `json:"study_date"`
	StudyTime        string    `json:"study_time,omitempty" doc:"HH:MM"`
	Own              bool      `json:"own,omitempty" doc:"It is the examination of the image that was asked about"`
	Images           []*Record `json:"images" doc:"In the order of the stages"`
}

// Lesion is the regions that are taken for the same lesion, because they have one type and lie at the same hours.
type Lesion struct {
	Type      string     `json:"type"`
	Sightings []Sighting `json:"sightings" doc:"Oldest first"`
}

// Sighting is a lesion in one person's marking of one photograph.
type Sighting struct {
	StudyInstanceUID string  `json:"study_instance_uid"`
	SOPInstanceUID   string  `json:"sop_instance_uid"`
	Stage            string  `json:"stage"`
	Author           string  `json:"author"`
	Marking          int64   `json:"marking" doc:"The marking's ID"`
	Region           int     `json:"region" doc:"Which of the marking's regions, from 1"`
	Clock            int     `json:"clock"`
	Circumferential  bool    `json:"circumferential,omitempty"`
	Share            float64 `json:"share_of_cervix,omitempty" doc:"Of the outlined cervix's area, up to 1. Absent if nobody has outlined the cervix on the photograph."`
}

type visitsInput struct {
	NamedImage
	Later bool `query:"later" doc:"Also list those after the image's own"`
	Own   bool `query:"own" doc:"Also list the image's own"`
}

func (c *call) listVisits(ctx context.Context, in *visitsInput) (*Visits, error) {
	i, err := c.findToRead(ctx, in.NamedImage)
	if err != nil {
		return nil, err
	}
	wanted := cervigrams.VisitChoice{Own: in.Own, Later: in.Later}
	visits, err := c.Cervigrams.Visits(ctx, i, c.Narrow(record.Filter{}), wanted)
	if err != nil {
		return nil, err
	}
	lesions, err := cervigrams.Lesions(visits)
	if err != nil {
		return nil, err
	}

	out := &Visits{Visits: []*Visit{}, Lesions: []Lesion{}}
	for _, visit := range visits {
		presented, err := c.presentVisit(ctx, visit)
		if err != nil {
			return nil, err
		}
		out.Visits = append(out.Visits, presented)
	}
	for _, lesion := range lesions {
		out.Lesions = append(out.Lesions, presentLesion(lesion))
	}
	return out, nil
}

func (c *call) presentVisit(ctx context.Context, visit *cervigrams.Visit) (*Visit, error) {
	var images []*record.Instance
	for _, known := range visit.Cases {
		images = append(images, known.Image)
	}
	records, err := c.presentRecords(ctx, images)
	if err != nil {
		return nil, err
	}
	return &Visit{
		StudyInstanceUID: images[0].StudyInstanceUID,
		StudyDate:        isoDate(visit.Time.Date),
		StudyTime:        hoursAndMinutes(visit.Time.Clock),
		Own:              visit.Own,
		Images:           records,
	}, nil
}

// hoursAndMinutes turns a time that starts with HHMM into HH:MM, and a shorter one into "".
func hoursAndMinutes(clock string) string {
	if len(clock) < len("HHMM") {
		return ""
	}
	return clock[:2] + ":" + clock[2:4]
}

func presentLesion(lesion cervigrams.Lesion) Lesion {
	out := Lesion{Type: string(lesion[0].Type)}
	for _, seen := range lesion {
		out.Sightings = append(out.Sightings, Sighting{
			StudyInstanceUID: seen.Case.Image.StudyInstanceUID,
			SOPInstanceUID:   seen.Case.Image.SOPInstanceUID,
			Stage:            seen.Case.Stage.String(),
			Author:           seen.Marking.Author,
			Marking:          seen.Marking.ID,
			Region:           seen.Region + 1,
			Clock:            seen.Clock,
			Circumferential:  seen.Circumferential,
			Share:            seen.Share,
		})
	}
	return out
}
