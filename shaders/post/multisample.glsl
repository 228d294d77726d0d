#ifdef GL_ARB_texture_gather
#extension GL_ARB_texture_gather : enable
#endif

// Reads the renderer's own picture, with or without multisampling. The last argument of `texelFetch` is a sample's
// index for one, and mipmap 0 for the other.
#if SAMPLES > 1
#define SampledImage sampler2DMS
#define image_size(image) textureSize(image)
#else
#define SampledImage sampler2D
#define image_size(image) textureSize(image, 0)
#endif
