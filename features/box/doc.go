// Package box compares radiographs within a box that is drawn on one of them, the query.
//
// It finds the place in each candidate that corresponds to the box, allowing for shift, scale, tilt and the other side
// of the body, and says how unlike the box that place is. There are three steps:
//
//  1. The box and its surroundings slide over each candidate's [Miniature], at several scales and both ways round.
//  2. The best positions are refined, and the candidates are ranked by their miniatures.
//  3. The first few are aligned and compared again, in their working copies.
//
// All three compare the directions of the gradient in a grid of cells. Nothing here is fitted to images, and nothing
// knows any anatomy.
package box
