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
//
// The candidates are the 150 radiographs whose keys are nearest to the query's, and the 150 nearest to that of its
// mirror image. The surroundings are the box widened to 0.6 of the image's side. An area is described by the strength
// of its gradient in eight directions, in each of about 56 cells. A position is refined by up to four Lucas–Kanade
// steps on those descriptions, first for the surroundings and then for the box. The best 30 candidates, or as many as
// were asked for, reach the third step. distance.go says how the parts of a distance are weighed, and why.
//
// The pretrained encoder counts only through the distance between the whole images. Its patch tokens within the box
// raise a kappa of 0.77 on knees to at most 0.80, even with the true place given. That is too little to tell from
// chance, so they are not stored.
package box
