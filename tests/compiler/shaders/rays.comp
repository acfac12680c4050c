#version 460
#extension GL_EXT_ray_query : require
// Each ray is an origin and a least distance, then a direction and a greatest distance.
layout(local_size_x = 32) in;
layout(constant_id = 0) const uint FLAGS = gl_RayFlagsOpaqueEXT;
layout(binding = 0) uniform accelerationStructureEXT scene;
layout(binding = 1) buffer Rays { vec4 rays[]; };
layout(binding = 2) buffer Hits { vec4 hits[]; };
uniform uint mask;

void main()
{
    uint i = gl_GlobalInvocationID.x;
    vec4 from = rays[2 * i], along = rays[2 * i + 1];
    rayQueryEXT query;

    rayQueryInitializeEXT(query, scene, FLAGS, mask, from.xyz, from.w, along.xyz, along.w);
    while (rayQueryProceedEXT(query))
        if (!rayQueryGetIntersectionCandidateAABBOpaqueEXT(query))
            rayQueryConfirmIntersectionEXT(query);

    hits[i] = vec4(rayQueryGetIntersectionTEXT(query, true), 0, 0, -1);
    if (rayQueryGetIntersectionTypeEXT(query, true) == gl_RayQueryCommittedIntersectionTriangleEXT)
        hits[i] = vec4(rayQueryGetIntersectionTEXT(query, true),
                       rayQueryGetIntersectionBarycentricsEXT(query, true),
                       rayQueryGetIntersectionPrimitiveIndexEXT(query, true));
}
