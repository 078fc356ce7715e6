// Removes an embedded view and its document, which BokehJS would otherwise keep for ever.
export function discard(view) {
  const place = Bokeh.documents.indexOf(view.model.document);
  view.remove();
  if (place >= 0) Bokeh.documents.splice(place, 1);
}
