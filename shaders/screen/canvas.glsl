#ifdef GL_ARB_texture_gather
#extension GL_ARB_texture_gather : enable
#endif

// Reads the renderer's own picture, with or without multisampling. The last argument of `texelFetch` is a sample's
// index for one, and mipmap 0 for the other.
#if SAMPLES > 1
#define Canvas sampler2DMS
#define canvas_size(canvas) textureSize(canvas)
#else
#define Canvas sampler2D
#define canvas_size(canvas) textureSize(canvas, 0)
#endif
