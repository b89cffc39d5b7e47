-- A Wireshark dissector for the 64-byte header with which ACCL's CCLO starts each RDMA SEND.
--
--   wireshark -X lua_script:cclo.lua run.pcap
--
-- Or copy it to ~/.local/lib/wireshark/plugins/.

-- luacheck: std lua52
-- luacheck: read globals base Dissector expert Field Proto ProtoExpert ProtoField register_postdissector

local HEADER_BYTES = 64
local USED_BYTES = 32 -- the rest are zeros
local BTH_BYTES = 12
local SEND_FIRST, SEND_ONLY = 0x00, 0x04
local STREAM_BASE = 9

local EAGER, ADDRESS = 0, 2
local TYPE_NAMES = { [0] = "eager", "rendezvous", "address", "done" }

local cclo = Proto("cclo", "ACCL CCLO message header")

-- In their order on the wire, where all are little-endian.
local LAYOUT = {
    { name = "count", bytes = 4, field = ProtoField.uint32("cclo.count", "Count") },
    { name = "tag", bytes = 4, field = ProtoField.uint32("cclo.tag", "Tag", base.DEC_HEX) },
    { name = "src", bytes = 4, field = ProtoField.uint32("cclo.src", "Source rank") },
    { name = "seq", bytes = 4, field = ProtoField.uint32("cclo.seq", "Sequence number") },
    { name = "stream", bytes = 4, field = ProtoField.uint32("cclo.stream", "Stream") },
    { name = "session", bytes = 2, field = ProtoField.uint16("cclo.session", "Session") },
    { name = "type", bytes = 1, field = ProtoField.uint8("cclo.type", "Type", base.DEC, TYPE_NAMES) },
    { name = "host", bytes = 1, field = ProtoField.bool("cclo.host", "In host memory") },
    { name = "address", bytes = 8, field = ProtoField.uint64("cclo.address", "Address", base.HEX) },
}

for _, part in ipairs(LAYOUT) do
    cclo.fields[part.name] = part.field
end

local unknown_type = ProtoExpert.new("cclo.type.unknown", "No CCLO sends this type of message",
    expert.group.PROTOCOL, expert.severity.WARN)
cclo.experts = { unknown_type }

local opcode_field = Field.new("infiniband.bth.opcode")
local type_field = Field.new("cclo.type")
local data_dissector = Dissector.get("data")

-- The pairs of addresses between which a header has passed.
local talkers = {}

function cclo.init()
    talkers = {}
end

local function pair_of(pinfo)
    local a, b = tostring(pinfo.net_src), tostring(pinfo.net_dst)
    return a < b and a .. " " .. b or b .. " " .. a
end

-- What was captured of the header, or nil. Other programs' SENDs are unlikely to have its zeros.
local function find_header(payload, whole_bytes)
    local opcode = opcode_field()
    local starts_send = opcode and (opcode.value == SEND_FIRST or opcode.value == SEND_ONLY)
    if not starts_send or whole_bytes < HEADER_BYTES or payload:len() < USED_BYTES then
        return nil
    end
    local header = payload(0, math.min(payload:len(), HEADER_BYTES))
    local is_blank = not header:raw():find("[^\0]")
    return not is_blank and not header:raw():find("[^\0]", USED_BYTES + 1) and header or nil
end

local function add_fields(tree, header)
    local values, offset = {}, 0
    for _, part in ipairs(LAYOUT) do
        local range = header:range(offset, part.bytes)
        tree:add_le(part.field, range)
        values[part.name] = part.bytes == 8 and range:le_uint64() or range:le_uint()
        offset = offset + part.bytes
    end
    return values
end

local function summary(values)
    local tag = values.tag == 0xFFFFFFFF and "any" or string.format("%.0f", values.tag)
    local text = string.format("%s from rank %.0f, tag %s, %.0f %s", TYPE_NAMES[values.type] or "unknown",
        values.src, tag, values.count, values.type == ADDRESS and "elements" or "bytes")
    if values.type ~= EAGER then
        return string.format("%s at %s 0x%s", text, values.host ~= 0 and "host" or "card",
            values.address:tohex())
    elseif values.stream ~= 0 then
        return string.format("%s, to stream %.0f", text, values.stream - STREAM_BASE)
    end
    return string.format("%s, seq %.0f", text, values.seq)
end

local function show_header(header, pinfo, root)
    local tree = root:add(cclo, header)
    local values = add_fields(tree, header)
    if not TYPE_NAMES[values.type] then
        tree:add_proto_expert_info(unknown_type)
    end
    tree:append_text(": " .. summary(values))
    pinfo.cols.protocol = "CCLO"
    pinfo.cols.info:prepend(summary(values) .. " | ")
end

-- It takes the cards' plain data too, in which other dissectors would find malformed protocols.
local function dissect_payload(payload, pinfo, root)
    local header = find_header(payload, payload:reported_len())
    if header then
        talkers[pair_of(pinfo)] = true
        show_header(header, pinfo, root)
    elseif not talkers[pair_of(pinfo)] then
        return false
    end
    local start = header and header:len() or 0
    if payload:len() > start then
        data_dissector:call(payload(start):tvb(), pinfo, root)
    end
    return true
end

-- Wireshark offers nobody the payload of a frame that was cut short, so this looks at it afterwards.
function cclo.dissector(frame, pinfo, root)
    local opcode = opcode_field()
    if not opcode or type_field() or frame:len() <= opcode.offset + BTH_BYTES then
        return
    end
    local start = opcode.offset + BTH_BYTES
    local header = find_header(frame(start):tvb(), frame:reported_len() - start)
    if header then
        show_header(header, pinfo, root)
    end
end

cclo:register_heuristic("infiniband.payload", dissect_payload)
register_postdissector(cclo)
