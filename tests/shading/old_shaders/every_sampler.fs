#version 120
#extension GL_ARB_shader_texture_lod : require
#extension GL_ARB_draw_buffers : enable
uniform sampler1D ramp;
uniform sampler2D texture;
uniform sampler3D volume;
uniform samplerCube textureCube0, textureCube1;
uniform sampler1DShadow line_depth;
uniform sampler2DShadow depth;
uniform vec2 textureSize;
centroid varying vec3 sample;

void main() {
    vec4 at = gl_TexCoord[1], filter = vec4(0.0);
    filter += texture1D(ramp, at.s) + texture1DProj(ramp, at) + texture1DLod(ramp, at.s, 1.0);
    filter += texture2D(texture, at.st / textureSize, 1.0) + texture2DProj(texture, at) + texture2DProj(texture, at.stq);
    filter += texture2DLod(texture, at.st, 1.0) + texture2DProjLod(texture, at, 1.0);
    filter += texture2DGradARB(texture, at.st, dFdx(at.st), dFdy(at.st));
    filter += texture3D(volume, sample) + texture3DProj(volume, at);
    filter += textureCube(textureCube0, gl_NormalMatrix * sample) + textureCubeLod(textureCube1, sample, 2.0);
    filter *= shadow1D(line_depth, sample).r * shadow2D(depth, sample).g * shadow2DProj(depth, at);
    gl_FragData[0] = filter;
    gl_FragData[1] = at;
}
