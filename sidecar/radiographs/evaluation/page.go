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
	functions := template.FuncMap{"percent": formatPercent}
	page := template.Must(template.New("page").Funcs(functions).Parse(pageSource))
	return page.Execute(w, pageData{Report: r, CoveragePlot: r.coveragePlot(), CalibrationPlot: r.calibrationPlot()})
}

// pageData is what page.html shows.
type pageData struct {
	Report
	CoveragePlot, CalibrationPlot plot
}

func formatPercent(share float64) string {
	return fmt.Sprintf("%.1f%%", 100*share)
}

// plotWidth and plotHeight are the size of a plot's frame in SVG units. page.html adds the margins.
const plotWidth, plotHeight = 360, 240

// plot shows shares against shares: x from 0 to 1, and y from minY to 1.
type plot struct {
	XLabel, YLabel string
	Line, Dots     []mark
	Diagonal       bool

	minY float64
}

// mark is a place in a plot, with a text and, for a dot, a radius.
type mark struct {
	X, Y, Radius float64
	Text         string
}

// at returns the mark for a pair of values. In SVG, y runs downwards.
func (p plot) at(x, y float64) mark {
	// Both are rounded to a tenth of a unit.
	return mark{
		X: math.Round(10*x*plotWidth) / 10,
		Y: math.Round(10*(1-y)/(1-p.minY)*plotHeight) / 10,
	}
}

// Ticks returns the marks of the x axis and of the y axis.
func (p plot) Ticks() (ticks struct{ X, Y []mark }) {
	const intervals = 5
	for i := range intervals + 1 {
		x := share(i, intervals)
		y := p.minY + x*(1-p.minY)
		xTick := p.at(x, p.minY)
		xTick.Text = fmt.Sprintf("%.0f%%", 100*x)
		ticks.X = append(ticks.X, xTick)
		yTick := p.at(0, y)
		yTick.Text = fmt.Sprintf("%.0f%%", 100*y)
		ticks.Y = append(ticks.Y, yTick)
	}
	return ticks
}

func (r Report) coveragePlot() plot {
	p := plot{XLabel: "images reported", YLabel: "reports with no wrong position", minY: 0.9}
	// The y axis starts at the highest multiple of 10% that shows every point.
	for _, point := range append([]Point{r.AtThreshold}, r.Curve...) {
		if point.Reported > 0 {
			p.minY = min(p.minY, math.Floor(10*point.Precision)/10)
		}
	}
	for _, point := range r.Curve {
		p.Line = append(p.Line, p.at(point.Coverage, point.Precision))
	}
	if r.AtThreshold.Reported > 0 {
		dot := p.at(r.AtThreshold.Coverage, r.AtThreshold.Precision)
		dot.Radius = 5
		dot.Text = fmt.Sprintf("threshold %.2f", r.AtThreshold.Threshold)
		p.Dots = []mark{dot}
	}
	return p
}

func (r Report) calibrationPlot() plot {
	p := plot{XLabel: "confidence", YLabel: "answers with no wrong position", Diagonal: true}
	for _, bin := range r.Calibration.Bins {
		dot := p.at(bin.Confidence, bin.Precision)
		// The area of a dot grows with the number of its answers.
		dot.Radius = math.Round(2 + 9*math.Sqrt(share(bin.Answers, r.Images)))
		dot.Text = fmt.Sprintf("%.1f to %.1f: %d answers", bin.Low, bin.High, bin.Answers)
		p.Dots = append(p.Dots, dot)
	}
	return p
}
