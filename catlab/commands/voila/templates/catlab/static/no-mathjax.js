// Stands in for MathJax on a page with no formula. Whatever is asked of it does nothing.
window.MathJax = new Proxy(() => {}, { get: () => window.MathJax });
