#include "common/table/stretch.h"

#include "common/base/text.h"
#include "common/table/csv.h"
#include "common/table/text_file.h"

namespace fanjoin {
namespace {

class StretchReader {
 public:
  StretchReader(const Header& header, Stretch& stretch)
      : header_(header),
        stretch_(stretch),
        row_(stretch.columns.size()),
        past_header_(stretch.begin > 0) {
    for (Stretch::Cells& column : stretch.columns) column.texts.Add("");
  }

  absl::Status Read(TextFile& file, uint64_t end) {
    CsvParser parser(header_.separator, *this);
    // The byte before `begin` tells whether a line starts there.
    bool in_earlier_line = stretch_.begin > 0;
    uint64_t& offset = stretch_.end = in_earlier_line ? stretch_.begin - 1 : 0;
    file.Seek(offset);
    absl::string_view block;
    for (bool at_newline = !in_earlier_line;
         !at_newline || offset < end || !parser.between_rows();) {
      stretch_.line_count = parser.line();
      if (block.empty()) {
        ASSIGN_OR_RETURN(block, file.Read());
        if (block.empty()) break;
      }
      absl::string_view line = TakeLine(block);
      const size_t skipped = offset == 0 && !in_earlier_line ? header_.bom_bytes : 0;
      offset += line.size();
      at_newline = line.back() == '\n';
      line.remove_prefix(std::min(skipped, line.size()));
      if (in_earlier_line) {
        in_earlier_line = !at_newline;
        stretch_.begin = offset;
      } else if (!line.empty() && !parser.Feed(line)) {
        break;
      }
    }
    stretch_.line_count = parser.line();
    if (parser.Finish()) return absl::OkStatus();
    stretch_.line_count = parser.row_line();
    return parser.error();
  }

  void OnCell(size_t index, absl::string_view text) {
    if (!past_header_) return;
    if (index >= header_.columns.size()) {
      overflows_ = overflows_ || !Trimmed(text).empty();
      return;
    }
    filled_ = filled_ || !Trimmed(text).empty();
    const int column = header_.columns[index];
    if (column != Header::kUnused) row_[column] = stretch_.columns[column].texts.Add(text);
  }

  void OnRow(size_t cells, uint32_t line) {
    if (!past_header_) {
      past_header_ = line >= header_.line;
    } else if (overflows_ ||
               (filled_ && (cells < header_.columns.size() || cells > header_.widest_row))) {
      stretch_.misfits.push_back({line, static_cast<uint32_t>(cells)});
    } else if (filled_ && !RepeatsHeader()) {
      for (size_t column = 0; column < row_.size(); ++column) {
        stretch_.columns[column].numbers.push_back(row_[column]);
      }
      stretch_.lines.push_back(line);
    }
    filled_ = overflows_ = false;
  }

 private:
  // As where part files were joined end to end. One column alone proves nothing.
  bool RepeatsHeader() const {
    size_t same = 0;
    for (size_t cell = 0; cell < header_.columns.size(); ++cell) {
      const int column = header_.columns[cell];
      if (column == Header::kUnused) continue;
      if (Trimmed(stretch_.columns[column].texts.texts()[row_[column]]) != header_.cells[cell]) {
        return false;
      }
      ++same;
    }
    return same > 1;
  }

  const Header& header_;
  Stretch& stretch_;
  std::vector<uint32_t> row_;
  bool past_header_;
  bool filled_ = false;
  bool overflows_ = false;
};

}  // namespace

Stretch ReadStretch(const TableSpec& table, const Input& input, const Header& header,
                    uint64_t begin, uint64_t end) {
  Stretch stretch{.begin = begin, .end = begin};
  stretch.columns.resize(table.columns.size());
  absl::StatusOr<TextFile> file = TextFile::Open(input.path, table.encoding);
  stretch.status = file.ok() ? StretchReader(header, stretch).Read(*file, end) : file.status();
  return stretch;
}

}  // namespace fanjoin
