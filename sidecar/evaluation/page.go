package evaluation

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"math"
)

//go:embed page.html
var pageSource string

// WriteHTML writes the report as one page that needs no other file, no script and no network.
func (r Report) WriteHTML(w io.Writer) error {
	page := template.Must(template.New("page").Funcs(template.FuncMap{
		"percent": func(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) },
	}).Parse(pageSource))
	return page.Execute(w, struct {
		Report
		CoveragePlot, CalibrationPlot plot
	}{r, r.coveragePlot(), r.calibrationPlot()})
}

// The size of a plot's frame in SVG units. page.html adds the margins.
const plotWidth, plotHeight = 360, 240

// plot shows shares against shares: x from 0 to 1, and y from floor to 1.
type plot struct {
	XLabel, YLabel string
	Line, Dots     []mark
	Diagonal       bool

	floor float64
}

// mark is a place in a plot, with a text and, for a dot, a radius.
type mark struct {
	X, Y, Radius float64
	Text         string
}

func (p plot) at(x, y float64) mark {
	return mark{X: math.Round(10*x*plotWidth) / 10, Y: math.Round(10*(1-y)/(1-p.floor)*plotHeight) / 10}
}

// Ticks returns the marks of the x axis and of the y axis.
func (p plot) Ticks() (ticks struct{ X, Y []mark }) {
	const intervals = 5
	for i := range intervals + 1 {
		x := share(i, intervals)
		y := p.floor + x*(1-p.floor)
		onX, onY := p.at(x, p.floor), p.at(0, y)
		onX.Text, onY.Text = fmt.Sprintf("%.0f%%", 100*x), fmt.Sprintf("%.0f%%", 100*y)
		ticks.X, ticks.Y = append(ticks.X, onX), append(ticks.Y, onY)
	}
	return ticks
}

func (r Report) coveragePlot() plot {
	p := plot{XLabel: "images reported", YLabel: "reports with no wrong position", floor: 0.9}
	for _, point := range append([]Point{r.AtThreshold}, r.Curve...) {
		if point.Reported > 0 {
			p.floor = min(p.floor, math.Floor(10*point.Precision)/10)
		}
	}
	for _, point := range r.Curve {
		p.Line = append(p.Line, p.at(point.Coverage, point.Precision))
	}
	if at := r.AtThreshold; at.Reported > 0 {
		dot := p.at(at.Coverage, at.Precision)
		dot.Radius, dot.Text = 5, fmt.Sprintf("threshold %.2f", at.Threshold)
		p.Dots = []mark{dot}
	}
	return p
}

func (r Report) calibrationPlot() plot {
	p := plot{XLabel: "confidence", YLabel: "answers with no wrong position", Diagonal: true}
	for _, bin := range r.Calibration.Bins {
		dot := p.at(bin.Confidence, bin.Precision)
		dot.Radius = math.Round(2 + 9*math.Sqrt(share(bin.Answers, r.Images)))
		dot.Text = fmt.Sprintf("%.1f to %.1f: %d answers", bin.Low, bin.High, bin.Answers)
		p.Dots = append(p.Dots, dot)
	}
	return p
}
