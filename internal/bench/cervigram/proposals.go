package main

import (
	"fmt"
	"image"
	"io"
	"os"
	"slices"

	"gonum.org/v1/gonum/stat"

	"example.com/akin/features/cervigram"
	"example.com/akin/features/cervigram/phantom"
	"example.com/akin/features/cervigram/propose"
	"example.com/akin/internal/testrig/annocerv"
	"example.com/akin/sidecar/radiographs/weights"
)

// isTestPatient reports whether a patient group was kept out of every choice of features and settings.
func isTestPatient(patient int) bool { return patient%3 == 0 }

// trial is a photograph, with the marking proposed for it by a model that saw no photograph of that patient.
type trial struct {
	annocerv.Photo
	propose.Labelled
	// plain is the scene without the encoder's patches.
	plain propose.Scene
	// proposal is made from all that the scene has, and plainProposal without the encoder.
	proposal, plainProposal propose.Proposal
}

// newTrials describes the photographs. The encoder may be nil.
func newTrials(photos []annocerv.Photo, e propose.Encoder) ([]trial, error) {
	trials := make([]trial, len(photos))
	for i, p := range photos {
		img, err := p.Decode()
		if err != nil {
			return nil, err
		}
		scene := propose.NewScene(img)
		trials[i] = trial{Photo: p, Labelled: propose.Labelled{Scene: scene, OS: p.OS}, plain: scene}
		if e != nil {
			trials[i].Scene = scene.WithEncoder(e, img)
		}
		if p.Recommended {
			trials[i].Labelled.Regions = p.Marking().Regions
		}
	}
	return trials, nil
}

// holdOut fits a model without the patients that isHeldOut picks, and proposes markings for their photographs.
func holdOut(trials []trial, isHeldOut func(patient int) bool) (*propose.Model, error) {
	var examples []propose.Labelled
	for _, t := range trials {
		if !isHeldOut(t.Patient) {
			examples = append(examples, t.Labelled)
		}
	}
	model, err := propose.Fit(examples)
	if err != nil {
		return nil, err
	}
	for i, t := range trials {
		if isHeldOut(t.Patient) {
			trials[i].proposal = model.Propose(t.Scene)
			trials[i].plainProposal = model.Propose(t.plain)
		}
	}
	return model, nil
}

// proposalScore holds some measures of proposals. Each has one value for each photograph that it applies to.
type proposalScore struct {
	// dice is that of the proposed lesions, and discDice that of a fixed disc in the image's centre.
	dice, discDice []float64
	// missed is 1 where a lesion got no proposal, and falseAlarm where a photograph without one got one.
	missed, falseAlarm []float64
	// osError and centreError are how far the proposed os and the image's centre are from the true os,
	// in pixels at 768×512.
	osError, centreError []float64
	// inCervix is the share of the outlined lesion inside the proposed cervix.
	inCervix []float64
	// weakDice and otherDice divide dice by whether the proposal was called weak.
	weakDice, otherDice []float64
	// weakWithoutLesion is 1 where the proposal for a photograph without a lesion was called weak.
	weakWithoutLesion []float64
}

func scoreProposals(trials []trial, include func(patient int) bool) proposalScore {
	var s proposalScore
	for _, t := range trials {
		if !include(t.Patient) {
			continue
		}
		size := t.Size()
		proposal := t.proposal
		centre := cervigram.Frame{OS: cervigram.Point{X: float64(size.X) / 2, Y: float64(size.Y) / 2}, Radius: 200}
		if !t.HasLesion() {
			s.falseAlarm = append(s.falseAlarm, indicator(len(proposal.Regions) > 0))
			s.weakWithoutLesion = append(s.weakWithoutLesion, indicator(proposal.Weak))
		}
		trueOS := t.Photo.OS
		if trueOS != nil {
			s.osError = append(s.osError, trueOS.Distance(*proposal.OS))
			s.centreError = append(s.centreError, trueOS.Distance(centre.OS))
		}
		if t.Recommended {
			truth := cervigram.Mask(size, t.Labelled.Regions...)
			agreement := dice(truth, proposal.Regions...)
			s.dice = append(s.dice, agreement)
			if proposal.Weak {
				s.weakDice = append(s.weakDice, agreement)
			} else {
				s.otherDice = append(s.otherDice, agreement)
			}
			s.discDice = append(s.discDice, dice(truth, cervigram.Region{Polygon: phantom.Circle(centre, 1)}))
			s.missed = append(s.missed, indicator(len(proposal.Regions) == 0))
			both, lesion, _ := overlap(truth, cervigram.Region{Polygon: proposal.Cervix})
			s.inCervix = append(s.inCervix, both/lesion)
		}
	}
	return s
}

// overlap counts the pixels in both a mask and some regions, in the mask, and in the regions.
func overlap(mask *image.Gray, regions ...cervigram.Region) (both, inMask, inRegions float64) {
	// The first index is 1 inside the mask, and the second is 1 inside the regions.
	var counts [2][2]int
	for i, v := range cervigram.Mask(mask.Rect.Size(), regions...).Pix {
		counts[mask.Pix[i]&1][v&1]++
	}
	both = float64(counts[1][1])
	inMask = both + float64(counts[1][0])
	inRegions = both + float64(counts[0][1])
	return both, inMask, inRegions
}

// dice returns the Dice coefficient of a mask and some regions.
func dice(truth *image.Gray, regions ...cervigram.Region) float64 {
	both, inTruth, inRegions := overlap(truth, regions...)
	return 2 * both / (inTruth + inRegions)
}

func indicator(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

func mean(values []float64) float64 { return stat.Mean(values, nil) }

func quantile(share float64, values []float64) float64 {
	return stat.Quantile(share, stat.Empirical, slices.Sorted(slices.Values(values)), nil)
}

func (s proposalScore) print(w io.Writer, title string) {
	fmt.Fprintf(w, "%s\n", title)
	fmt.Fprintf(w, "  Dice on %d photographs\t%.3f\tfixed disc %.3f\n", len(s.dice), mean(s.dice), mean(s.discDice))
	fmt.Fprintf(w, "  of those, nothing proposed\t%.0f%%\n", 100*mean(s.missed))
	fmt.Fprintf(w, "  Dice on the %d called weak", len(s.weakDice))
	fmt.Fprintf(w, "\t%.3f\tthe rest %.3f\n", mean(s.weakDice), mean(s.otherDice))
	fmt.Fprintf(w, "  false proposals on %d with no lesion\t%.0f%%\n", len(s.falseAlarm), 100*mean(s.falseAlarm))
	fmt.Fprintf(w, "  of those, called weak\t%.0f%%\n", 100*mean(s.weakWithoutLesion))
	fmt.Fprintf(w, "  os error on %d, median and 90th centile", len(s.osError))
	fmt.Fprintf(w, "\t%.0f, %.0f px", quantile(0.5, s.osError), quantile(0.9, s.osError))
	fmt.Fprintf(w, "\timage centre %.0f, %.0f px\n", quantile(0.5, s.centreError), quantile(0.9, s.centreError))
	fmt.Fprintf(w, "  lesion area inside the proposed cervix\t%.0f%%\n", 100*mean(s.inCervix))
}

// phantomCervixDice is the mean Dice of the proposed cervix on generated photographs.
func phantomCervixDice(count uint64) (float64, error) {
	var scores []float64
	for seed := range count {
		img, marking := phantom.New(seed)
		proposal, err := propose.Marking(img)
		if err != nil {
			return 0, err
		}
		truth := cervigram.Mask(phantom.Size, cervigram.Region{Polygon: marking.Cervix})
		scores = append(scores, dice(truth, cervigram.Region{Polygon: proposal.Cervix}))
	}
	return mean(scores), nil
}

// newTrialsWithEncoder is newTrials with the installed encoder.
func newTrialsWithEncoder(photos []annocerv.Photo) ([]trial, error) {
	e, err := weights.Open(weights.DefaultDir())
	if err != nil {
		return nil, err
	}
	return newTrials(photos, e)
}

// printScores prints the scores of the proposals with the encoder, and then of those without it.
func printScores(w io.Writer, title string, trials []trial, include func(patient int) bool) {
	scoreProposals(trials, include).print(w, title+", with the encoder")
	plain := slices.Clone(trials)
	for i := range plain {
		plain[i].proposal = plain[i].plainProposal
	}
	scoreProposals(plain, include).print(w, title+", without the encoder")
}

func reportProposals(w io.Writer, photos []annocerv.Photo) error {
	const folds = 5
	trials, err := newTrialsWithEncoder(photos)
	if err != nil {
		return err
	}
	if _, err := holdOut(trials, isTestPatient); err != nil {
		return err
	}
	printScores(w, "Proposals, on the third of the patients that no choice was based on", trials, isTestPatient)
	for fold := range folds {
		if _, err := holdOut(trials, func(patient int) bool { return patient%folds == fold }); err != nil {
			return err
		}
	}
	printScores(w, "Proposals, five folds by patient", trials, func(int) bool { return true })
	cervix, err := phantomCervixDice(30)
	fmt.Fprintf(w, "Dice of the proposed cervix, 30 generated photographs\t%.3f\n", cervix)
	return err
}

// writeParameters fits a model to every photograph and writes it to a file.
func writeParameters(name string, photos []annocerv.Photo) error {
	trials, err := newTrialsWithEncoder(photos)
	if err != nil {
		return err
	}
	model, err := holdOut(trials, func(int) bool { return false })
	if err != nil {
		return err
	}
	data, err := model.MarshalBinary()
	if err != nil {
		return err
	}
	return os.WriteFile(name, data, 0o644)
}
